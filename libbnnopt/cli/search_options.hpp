#pragma once

#include "bnnopt/flow/explore.hpp"
#include "option.hpp"

namespace bnnopt::cli {

/// It starts with --preset, which resets `options`, so it must come before all else that sets them.
[[nodiscard]] OptionGroup method_options(ExploreOptions& options);
[[nodiscard]] OptionGroup worker_options(ExploreOptions& options, bool& names_executor);
[[nodiscard]] OptionGroup goal_options(Goal& goal);
/// `options`, followed by those for the weights and the limits of `goal`.
[[nodiscard]] std::vector<Option> with_weights_and_limits(std::vector<Option> options, Goal& goal);
[[nodiscard]] OptionGroup space_options(DesignSpace& space);

}  // namespace bnnopt::cli
