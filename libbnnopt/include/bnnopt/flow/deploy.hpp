#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "bnnopt/base/progress.hpp"
#include "bnnopt/data/dataset.hpp"
#include "bnnopt/hardware/estimate.hpp"
#include "bnnopt/hardware/formats.hpp"
#include "bnnopt/hardware/planner.hpp"
#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

struct ExportOptions {
  /// A name in the registry, or empty for its first.
  std::string emitter;
  QuantizeOptions quantize;
  PlanOptions plan;
  /// For the dropout masks of the test bench's golden vectors.
  Seed seed = 0;
};

struct ExportSummary {
  Plan plan;
  Estimate estimate;
};

/// Quantizes `model`, plans its accelerator and writes the project to `folder`. Ranges come from
/// up to 256 images of `calibration`, which should be training data, or from `probe_images` if it
/// is empty.
///
/// `folder` must be new, empty or an earlier export. Of an earlier export only the generated files
/// are replaced, and only if none has been edited. After an error the folder is as it was.
ExportSummary export_project(const Registry& registry, Model model, const Dataset& calibration,
                             const std::filesystem::path& folder, const ExportOptions& options = {},
                             const ProgressCallback& progress = {});

/// What the folder of an export says of itself.
struct Project {
  std::string emitter;
  /// With batch norm and the temperature folded.
  Model model;
  fixed::Network network;
  int samples = default_samples;
};

/// Throws an `Error` that names `folder` if it holds no export, or a damaged or newer one.
[[nodiscard]] Project load_project(const std::filesystem::path& folder);

struct VerifyOptions {
  /// The first of the data, or all if it has fewer.
  int images = 200;
  /// By default, those that the project was planned for.
  std::optional<int> samples;
  Seed seed = 0;
  /// 0 for all cores.
  int threads = 0;
};

struct VerifySummary {
  int images = 0;
  /// Images for which any output bit differs from the emulator's.
  int mismatches = 0;
  /// Of the simulated project, on those images.
  double accuracy = 0;
  /// Simulated, by emitters whose simulator counts cycles.
  std::optional<std::int64_t> latency_cycles;
};

/// Builds and simulates the project in `folder`, and compares it with the emulator.
[[nodiscard]] VerifySummary verify_project(const Registry& registry,
                                           const std::filesystem::path& folder, const Dataset& data,
                                           const VerifyOptions& options = {},
                                           const ProgressCallback& progress = {});

}  // namespace bnnopt
