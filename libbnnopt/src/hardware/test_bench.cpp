#include "bnnopt/hardware/test_bench.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <fstream>
#include <iterator>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/files.hpp"
#include "bnnopt/base/process.hpp"
#include "bnnopt/base/temporary_folder.hpp"
#include "bnnopt/base/threads.hpp"

namespace bnnopt::test_bench {

namespace {

namespace fs = std::filesystem;

std::string input_vectors(const FixedType& type, const Images& images, int first, int count,
                          const RunOptions& run) {
  std::string text =
      fmt::format("{} {} {} {} {} {}\n", count, run.sampling.seed, run.sampling.first_image + first,
                  run.samples, dropout_register(run), exit_threshold_register(run));
  for (int image = first; image < first + count; ++image)
    text += fmt::format("{}\n", fmt::join(input_codes(type, images, image), " "));
  return text;
}

// Waits for `process`, and calls `while_waiting` a few times per second.
void require_success(Process& process, const fs::path& log, std::string_view failure,
                     auto&& while_waiting) {
  constexpr std::size_t longest_excerpt = 2000;
  while (!process.wait_for(std::chrono::milliseconds(250))) while_waiting();
  if (const int status = process.wait(); status != 0) {
    throw Error(fmt::format("{} (status {}):\n{}", failure, status,
                            read_file(log).substr(0, longest_excerpt)));
  }
}

}  // namespace

ProjectFiles golden_files(const fixed::Network& network, const GoldenVectors& golden) {
  std::string output;
  for (int image = 0; image < golden.results.images(); ++image)
    output += fmt::format("{}\n", fmt::join(golden.results.of(image), " "));
  return {{"golden_input.txt",
           input_vectors(network.input().type, golden.images, 0, golden.images.count, golden.run)},
          {"golden_output.txt", output}};
}

void run_tool(const std::vector<std::string>& command, const fs::path& folder,
              const std::string& stage, std::string_view failure,
              const ProgressCallback& progress) {
  const TemporaryFolder logs;
  Process tool(command, folder, logs / "log");
  require_success(tool, logs / "log", failure, [&] { report(progress, {stage, 0, {}}); });
}

Outcome run(const fs::path& bench, const fs::path& folder, const fixed::Network& network,
            const Images& images, const RunOptions& options, const ProgressCallback& progress) {
  const int shards = std::min(resolve_threads(options.threads), images.count);
  const TemporaryFolder work;
  const auto file = [&](int shard, std::string_view kind) {
    return fs::absolute(work / fmt::format("{}.{}", shard, kind));
  };
  const auto first_of = [&](std::int64_t shard) {
    return static_cast<int>(shard * images.count / shards);
  };
  for (int shard = 0; shard < shards; ++shard) {
    write_file(file(shard, "in"), input_vectors(network.input().type, images, first_of(shard),
                                                first_of(shard + 1) - first_of(shard), options));
  }
  const auto start = std::chrono::steady_clock::now();
  std::deque<Process> benches;
  for (int shard = 0; shard < shards; ++shard) {
    benches.emplace_back(
        std::vector<std::string>{fs::absolute(bench), file(shard, "in"), file(shard, "out")},
        folder, file(shard, "log"));
  }

  Simulation simulation{.results = {network.classes(), network.exits()}};
  for (int shard = 0; shard < shards; ++shard) {
    require_success(benches[shard], file(shard, "log"), "the simulation failed", [&] {
      // The shards keep pace with one another, and the last has the most images.
      std::ifstream lines(file(shards - 1, "out"));
      const auto done = std::count(std::istreambuf_iterator<char>(lines), {}, '\n');
      report(progress,
             {"simulating", static_cast<double>(done) / (images.count - first_of(shards - 1)), {}});
    });
    std::ifstream words(file(shard, "out"));
    std::copy(std::istream_iterator<std::uint32_t>(words), {},
              std::back_inserter(simulation.results.words));
  }
  simulation.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return {simulation, shards > 0 ? read_file(file(0, "log")) : ""};
}

}  // namespace bnnopt::test_bench
