#pragma once

#include <cstdint>
#include <optional>

#include "bnnopt/analysis/split.hpp"
#include "bnnopt/hardware/plan.hpp"

namespace bnnopt {

struct PlanOptions {
  Device device;
  /// Each is by default half of what the device has.
  std::optional<std::int64_t> max_dsp;
  std::optional<std::int64_t> max_lut;
  std::optional<std::int64_t> max_bram18;
  /// K, from 1 (temporal mapping) to the number of passes (spatial). By default, the best.
  std::optional<int> engines;
  int samples = default_samples;
};

/// Throws `Error` if an option is out of range for a network with this many exits.
void validate(const PlanOptions& options, int exits);

/// The plan with the lowest estimated latency that the search finds within the budget or, among
/// those within 2% of it, the smallest. If none fits, throws an `Error` that names the resource,
/// the stage that takes most of it, and the amount that would do.
[[nodiscard]] Plan make_plan(fixed::Network network, const PlanOptions& options = {});

}  // namespace bnnopt
