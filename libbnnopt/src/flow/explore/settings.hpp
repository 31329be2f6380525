#pragma once

#include <string>

#include "bnnopt/flow/explore.hpp"
#include "bnnopt/search/study.hpp"

namespace bnnopt::exploration {

inline constexpr const char* training_data_setting = "the training data";

/// All that decides what a trial measures or which one comes next, under the options' names.
/// Budgets, finalists, workers, the executor and threads may change between calls, so they are not
/// among it.
[[nodiscard]] Settings settings_of(const Registry& registry, const Model& network,
                                   const Splits& splits, const ExploreOptions& options,
                                   const SearchSpace& space);

// These read what `settings_of` wrote.

/// `objective` is the study's.
[[nodiscard]] Goal goal_in(const Settings& settings, const Objective& objective);
/// The design that the search starts from, and how models are scored.
[[nodiscard]] TrainOptions training_in(const Settings& settings);
/// Throws `Error` unless `images` are the study's test images.
void require_test_data(const Settings& settings, const Dataset& images);

}  // namespace bnnopt::exploration
