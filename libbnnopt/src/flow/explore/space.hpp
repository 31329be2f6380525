#pragma once

#include <optional>
#include <string_view>

#include "bnnopt/flow/explore.hpp"

namespace bnnopt::exploration {

/// The dimensions that `options` ask for: prune, scale, dropout and bayes_layers, and then any
/// others. No design is wider than `widest`. Throws `Error` if a range does not suit `network`.
[[nodiscard]] SearchSpace space_of(const Model& network, const ExploreOptions& options,
                                   double widest);

/// Unset unless they are finitely many.
[[nodiscard]] std::optional<double> count_designs(const SearchSpace& space);

/// Null if there is none.
[[nodiscard]] const Dimension* find_dimension(const SearchSpace& space, std::string_view name);

/// `fixed` with the parameters that every search may vary.
[[nodiscard]] TrainOptions with_params(TrainOptions fixed, const NamedValues& params);

/// `fixed` at the full width, with the most exits in `space`.
[[nodiscard]] Design fullest(Design fixed, const SearchSpace& space);

/// Twins differ only in how their network is scored: in the samples, or the exit threshold. So they
/// share one training run.
[[nodiscard]] bool are_twins(NamedValues one, NamedValues other);
[[nodiscard]] bool has_twins(const SearchSpace& space);

}  // namespace bnnopt::exploration
