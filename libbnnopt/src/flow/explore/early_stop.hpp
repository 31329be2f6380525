#pragma once

#include <span>

#include "bnnopt/learn/fit.hpp"
#include "bnnopt/search/trial.hpp"

namespace bnnopt::exploration {

/// Stores `errors` among other `values`, and reads them back. Missing ones are 1.
void add_errors(NamedValues& values, const MilestoneErrors& errors);
[[nodiscard]] MilestoneErrors errors_in(const NamedValues& values);

/// The training errors from which a run would miss `floor` even if it recovered as well as the best
/// of `trials` did. Until enough of them have run their course, nothing is hopeless.
[[nodiscard]] MilestoneErrors hopeless_errors(std::span<const Trial> trials, double floor);

}  // namespace bnnopt::exploration
