#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bnnopt/hardware/plan.hpp"

namespace bnnopt {

/// One stage, with its copies in all engines and the FIFOs that they write.
struct StageEstimate {
  std::string name;
  int copies = 1;
  /// The cycles per image for which each copy is at work.
  std::int64_t busy_cycles = 0;
  /// In a linear layer: the share of its multipliers' steps that have a non-zero weight.
  double utilization = 0;
  Resources resources;
};

/// Figures from our own model of the generated code. No vendor tool has a part in them.
struct Estimate {
  /// From an image's first pixel to its last result, with ports that never stall.
  std::int64_t latency_cycles = 0;
  /// The busiest stage's cycles per image, which limit the rate of images.
  std::int64_t interval_cycles = 0;
  Resources resources;
  std::vector<StageEstimate> stages;
};

/// Follows every word through the plan's bounded FIFOs. Throws `Error` if they deadlock.
[[nodiscard]] Estimate estimate(const Plan& plan);

}  // namespace bnnopt
