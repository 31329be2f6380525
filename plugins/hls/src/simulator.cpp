#include "simulator.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <iterator>
#include <sstream>

#include "bnnopt/base/files.hpp"
#include "bnnopt/base/process.hpp"
#include "bnnopt/base/temporary_folder.hpp"
#include "bnnopt/base/threads.hpp"
#include "bnnopt/plugins/hls.hpp"
#include "printers.hpp"

namespace bnnopt {

namespace {

namespace fs = std::filesystem;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

fs::path ap_types_folder() {
  if (const fs::path vitis = environment("XILINX_HLS"); !vitis.empty())
    return fs::absolute(vitis / "include");
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&environment), &library);
  return fs::weakly_canonical(library.dli_fname).parent_path().parent_path() / "ap_types";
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

void compile(const fs::path& project, const fs::path& work, const ProgressCallback& progress) {
  const std::optional<fs::path> headers = find_ap_types();
  if (!headers) {
    throw Error(
        fmt::format("C simulation needs AMD's ap_fixed.h, which is not in '{}'; set "
                    "XILINX_HLS to a Vitis installation, or unset it and run ./bootstrap build",
                    ap_types_folder().string()));
  }
  // As in make, $CXX may hold a launcher or options.
  std::istringstream words(environment("CXX"));
  std::vector<std::string> command(std::istream_iterator<std::string>(words), {});
  if (command.empty()) command = {"c++"};
  const auto optimizes = [](const std::string& word) { return word.starts_with("-O"); };
  if (std::ranges::none_of(command, optimizes)) command.emplace_back("-O2");
  command.insert(command.end(), {"-std=c++14", "-DNDEBUG", "-I", project / "sim", "-isystem",
                                 *headers, project / "accelerator.cpp", project / "testbench.cpp",
                                 "-o", work / "testbench"});
  Process compiler(command, fs::current_path(), work / "compile.log");
  require_success(compiler, work / "compile.log",
                  fmt::format("the project in '{}' does not compile", project.string()),
                  [&] { report(progress, {"compiling", 0, {}}); });
}

}  // namespace

std::optional<fs::path> find_ap_types() {
  fs::path folder = ap_types_folder();
  std::error_code ignored;
  if (!fs::exists(folder / "ap_fixed.h", ignored)) return {};
  return folder;
}

Simulation hls::simulate(const fs::path& folder, const fixed::Network& network,
                         const Images& images, const RunOptions& options,
                         const ProgressCallback& progress) {
  validate(network, images, options);
  const int shards = std::min(resolve_threads(options.threads), images.count);
  const TemporaryFolder work;
  compile(fs::absolute(folder), work.path(), progress);

  const auto file = [&](int shard, std::string_view kind) {
    return work / fmt::format("{}.{}", shard, kind);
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
        std::vector<std::string>{work / "testbench", file(shard, "in"), file(shard, "out")},
        work.path(), file(shard, "log"));
  }

  Simulation simulation{.results = {network.classes(), network.exits()}};
  for (int shard = 0; shard < shards; ++shard) {
    require_success(benches[shard], file(shard, "log"), "the C simulation failed", [&] {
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
  return simulation;
}

}  // namespace bnnopt
