#pragma once

#include <string>

#include "bnnopt/flow/explore.hpp"
#include "bnnopt/search/study.hpp"

namespace bnnopt::exploration {

/// A checksum of the layers, their shapes and their attributes, but not of the weights.
[[nodiscard]] std::string structure_digest(const Graph& graph);

/// All that decides what a trial measures or which one comes next, under the options' names.
/// Budgets, finalists, workers and threads may change between calls, so they are not among it.
[[nodiscard]] Settings settings_of(const Model& network, const Splits& splits,
                                   const ExploreOptions& options, const SearchSpace& space);

}  // namespace bnnopt::exploration
