#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "bnnopt/hardware/emulator.hpp"
#include "bnnopt/hardware/estimate.hpp"
#include "bnnopt/hardware/plan.hpp"
#include "bnnopt/hardware/vendor.hpp"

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
  /// From a simulator that knows about clock cycles, and as `Estimate` defines them.
  std::optional<std::int64_t> latency_cycles;
  std::optional<std::int64_t> interval_cycles;
  /// Wall time, without the build.
  double seconds = 0;
};

/// What an open synthesis tool makes of a project. It has not been placed or routed.
struct Netlist {
  /// With its version.
  std::string tool;
  /// The LUTs include those that serve as memories.
  Resources resources;
  std::map<std::string, std::int64_t> cells;
  /// The most LUTs on any path between registers. Carry chains and wide multiplexers add none.
  int lut_levels = 0;
  /// The multipliers that have a LUT between them and the registers on either side.
  int unregistered_multipliers = 0;
};

/// Prints plans in one language, and simulates what it has printed.
class Emitter {
 public:
  virtual ~Emitter() = default;

  [[nodiscard]] virtual ProjectFiles emit(const Plan& plan, const Estimate& estimate,
                                          const GoldenVectors& golden) const = 0;

  /// Builds the project of `network` as it now stands in `folder`, which stays unchanged, and runs
  /// it on `images`. It reports progress several times per second, and stops its tools if
  /// that throws. Throws `Error` if a tool is missing or fails.
  [[nodiscard]] virtual Simulation simulate(const std::filesystem::path& folder,
                                            const fixed::Network& network, const Images& images,
                                            const RunOptions& options,
                                            const ProgressCallback& progress) const = 0;

  /// Maps the project in `folder`, which stays unchanged, to the device's cells. Nothing if no open
  /// tool can. It treats `progress` and failures as `simulate` does.
  [[nodiscard]] virtual std::optional<Netlist> map(const std::filesystem::path& /*folder*/,
                                                   const ProgressCallback& /*progress*/) const {
    return {};
  }

  /// The furthest flow whose tools are on the PATH.
  [[nodiscard]] virtual VendorFlow installed_flow() const { return VendorFlow::none; }

  /// Runs them in `folder`, where they leave their work, and reads their reports. Throws an `Error`
  /// that names the log if one fails.
  [[nodiscard]] virtual std::vector<VendorReport> run_vendor(
      const std::filesystem::path& /*folder*/, VendorFlow /*flow*/,
      const ProgressCallback& /*progress*/) const {
    return {};
  }
};

}  // namespace bnnopt
