#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bnnopt/base/progress.hpp"
#include "bnnopt/data/dataset.hpp"
#include "bnnopt/flow/widths.hpp"
#include "bnnopt/hardware/emitter.hpp"
#include "bnnopt/hardware/estimate.hpp"
#include "bnnopt/hardware/formats.hpp"
#include "bnnopt/hardware/planner.hpp"
#include "bnnopt/hardware/vendor.hpp"
#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

struct ExportOptions {
  /// A name in the registry, or empty for its first.
  std::string emitter;
  QuantizeOptions quantize;
  /// If set, `choose_widths` narrows the widths of `quantize`.
  std::optional<WidthOptions> widths;
  PlanOptions plan;
  /// If unset, as far as the tools on the PATH go short of routing, and their failure is no error.
  std::optional<VendorFlow> vendor = VendorFlow::none;
  /// For the dropout masks of the test bench's golden vectors.
  Seed seed = 0;
};

struct ExportSummary {
  Plan plan;
  Estimate estimate;
  std::optional<WidthSummary> widths;
  std::vector<VendorReport> vendor;
  /// Why tools that were not asked for by name gave no figures.
  std::string vendor_failure;
};

/// As a JSON object. Scripts rely on its keys, so add to them and rename none.
[[nodiscard]] std::string accelerator_json(const ExportSummary& summary);

/// Quantizes `model`, plans its accelerator and writes the project to `folder`. Ranges come from
/// the `calibration_images` of `calibration`, which should be training data, or empty.
///
/// `folder` must be new, empty or an earlier export. Of an earlier export only the generated files
/// are replaced, and only if none has been edited. After an error the folder is as it was, but
/// the project stays if it is the vendor's tools that fail.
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

/// Whether `folder` is that of an export, sound or not.
[[nodiscard]] bool is_project(const std::filesystem::path& folder);

/// Writes the reports of the export in `folder` again, and returns their paths.
std::vector<std::filesystem::path> write_project_report(const Registry& registry,
                                                        const std::filesystem::path& folder);

struct VerifyOptions {
  /// The first of the data, or all if it has fewer.
  int images = 200;
  /// By default, those that the project was planned for.
  std::optional<int> samples;
  /// The rate to set at run time. By default, the model's.
  std::optional<double> dropout;
  Seed seed = 0;
  /// 0 for all cores.
  int threads = 0;
  /// The longest wait for the build, the mapping or the next image.
  double timeout_seconds = 1800;
  /// To set at run time. By default, the model's.
  std::optional<double> exit_threshold;
  /// Whether to map the project to the device's cells too.
  bool map = false;

  [[nodiscard]] RunOptions run_of(const Project& project) const {
    return {samples.value_or(project.samples), {.seed = seed}, dropout, threads, exit_threshold};
  }
};

struct VerifySummary {
  int images = 0;
  /// Images for which any output bit differs from the emulator's.
  int mismatches = 0;
  /// Of the simulated project, on those images.
  double accuracy = 0;
  /// Simulated, by emitters whose simulator counts cycles.
  std::optional<std::int64_t> latency_cycles;
  std::optional<std::int64_t> interval_cycles;
  std::optional<Netlist> mapped;
  /// By the emulator, on those images.
  std::vector<Saturation> saturation;
  /// Of the simulated images, those that each exit answered.
  std::vector<double> exit_shares;
};

/// Builds and simulates the project in `folder`, and compares it with the emulator.
[[nodiscard]] VerifySummary verify_project(const Registry& registry,
                                           const std::filesystem::path& folder, const Dataset& data,
                                           const VerifyOptions& options = {},
                                           const ProgressCallback& progress = {});

}  // namespace bnnopt
