#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bnnopt/hardware/plan.hpp"

namespace bnnopt {

/// One stage, with its copies in all engines and the FIFOs that they write.
struct StageEstimate {
  std::string name;
  /// The position of its first copy in `Plan::stages`.
  int stage = 0;
  int copies = 1;
  /// The cycles per image for which each copy is at work.
  std::int64_t busy_cycles = 0;
  /// When it starts on an image, and when it is through with it.
  std::int64_t first_cycle = 0;
  std::int64_t last_cycle = 0;
  Resources resources;
  /// Per image, without the device's static power.
  double energy_microjoules = 0;

  /// The rest is what sparsity costs a linear layer. First, the share of its multipliers' steps
  /// that have a non-zero weight.
  double utilization = 0;
  /// The part of `resources` that stores the weights' addresses and selects their operands.
  Resources indexing;
};

/// Figures from our own model of a plan, which follows the Verilog as Yosys maps it. What Vitis
/// makes of the HLS code may differ.
struct Estimate {
  /// From an image's first pixel to its last result, with ports that never stall.
  std::int64_t latency_cycles = 0;
  double latency_microseconds = 0;
  /// Between the results of the third and the fourth of images that come back to back.
  std::int64_t interval_cycles = 0;
  Resources resources;
  /// With one image at a time, and without the pins. First-order: see docs/estimates.md.
  double power_watts = 0;
  double energy_microjoules = 0;
  std::vector<StageEstimate> stages;

  /// The busiest stage.
  [[nodiscard]] const StageEstimate& bottleneck() const;
};

/// Follows every word through the plan's bounded FIFOs. Throws `Error` if they deadlock.
[[nodiscard]] Estimate estimate(const Plan& plan);

}  // namespace bnnopt
