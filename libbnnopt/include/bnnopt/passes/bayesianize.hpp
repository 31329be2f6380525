#pragma once

#include "bnnopt/ir/model.hpp"

namespace bnnopt {

struct BayesianizeOptions {
  /// Share of units dropped in each Monte Carlo sample, in [0, 1).
  double dropout_rate = 0.05;
  /// Dropout sites to fill, counted from each exit towards the input. Everything before the first
  /// site is deterministic and runs once per image.
  int bayes_layers = 1;
  MaskUnit mask_unit = MaskUnit::filter;
};

/// The most that `bayes_layers` can be. There is a site ahead of each block but the first.
[[nodiscard]] int count_dropout_sites(const Graph& graph);

/// Returns `model` with Monte Carlo dropout at its last `bayes_layers` sites, in place of any that
/// it had. Throws `Error` if the network has fewer sites than that.
[[nodiscard]] Model bayesianize(Model model, const BayesianizeOptions& options);

}  // namespace bnnopt
