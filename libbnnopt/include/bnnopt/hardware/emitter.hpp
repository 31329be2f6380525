#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "bnnopt/hardware/emulator.hpp"
#include "bnnopt/hardware/estimate.hpp"
#include "bnnopt/hardware/plan.hpp"

namespace bnnopt {

/// Each file's contents, by its path inside the project's folder.
using ProjectFiles = std::map<std::string, std::string>;

/// What a project's own test bench checks.
struct GoldenVectors {
  Images images;
  RunOptions run;
  Results results;
};

struct Simulation {
  Results results;
  /// From a simulator that knows about clock cycles.
  std::optional<std::int64_t> latency_cycles;
  /// Wall time, without the build.
  double seconds = 0;
};

/// Prints plans in one language, and simulates what it has printed.
class Emitter {
 public:
  virtual ~Emitter() = default;

  [[nodiscard]] virtual ProjectFiles emit(const Plan& plan, const Estimate& estimate,
                                          const GoldenVectors& golden) const = 0;

  /// Builds the project of `network` as it now stands in `folder`, which stays unchanged, and runs
  /// it on `images`. Throws `Error` if a tool is missing or fails.
  [[nodiscard]] virtual Simulation simulate(const std::filesystem::path& folder,
                                            const fixed::Network& network, const Images& images,
                                            const RunOptions& options,
                                            const ProgressCallback& progress) const = 0;
};

}  // namespace bnnopt
