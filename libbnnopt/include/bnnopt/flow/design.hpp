#pragma once

#include <optional>

#include "bnnopt/ir/model.hpp"
#include "bnnopt/passes/prune.hpp"

namespace bnnopt {

/// One version of a network: a point of HEART'25's search space.
struct Design {
  /// βs. See `ScaleOptions` for it and for `depth`.
  double scale = 1;
  double depth = 1;
  /// βp. See `PruneOptions`.
  double prune = 0;
  Pruning pruning = Pruning::cost_aware;
  /// p, B and the kind of mask. What is unset stays as the network has it or, in a network without
  /// dropout, takes the default of `BayesianizeOptions`.
  std::optional<double> dropout;
  std::optional<int> bayes_layers;
  std::optional<MaskUnit> mask_unit;
  /// If set, the number of exits that the network must have.
  std::optional<int> exits;

  bool operator==(const Design&) const = default;
};

/// `network`, scaled and made Bayesian: what training starts from, and then prunes.
[[nodiscard]] Model before_training(Model network, const Design& design);

/// The same, pruned in one step. Under uniform pruning it costs what the trained design will.
/// Otherwise only `flop` does, to within one weight or channel: training decides which ones go.
[[nodiscard]] Model preview(Model network, const Design& design);

}  // namespace bnnopt
