#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "bnnopt/hardware/emitter.hpp"

/// How emitters talk to their test benches. `BENCH INPUT OUTPUT` reads the number of images, the
/// seed, the first image's number, the samples, the dropout and exit threshold registers, and then
/// each image's codes. It writes each image's result words on a line.
namespace bnnopt::test_bench {

/// golden_input.txt and golden_output.txt.
[[nodiscard]] ProjectFiles golden_files(const fixed::Network& network, const GoldenVectors& golden);

/// Runs `command` in `folder`, and reports `stage` a few times per second until it ends. If it
/// fails, throws an `Error` that has `failure` and the start of what it printed.
void run_tool(const std::vector<std::string>& command, const std::filesystem::path& folder,
              const std::string& stage, std::string_view failure, const ProgressCallback& progress);

struct Outcome {
  /// Without cycles.
  Simulation simulation;
  /// By the copy that has the first image.
  std::string printed;
};

/// Divides `images` among one copy of `bench` per thread, all of which run in `folder`.
[[nodiscard]] Outcome run(const std::filesystem::path& bench, const std::filesystem::path& folder,
                          const fixed::Network& network, const Images& images,
                          const RunOptions& options, const ProgressCallback& progress);

}  // namespace bnnopt::test_bench
