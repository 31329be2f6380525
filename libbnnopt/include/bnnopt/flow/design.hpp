#pragma once

#include <optional>
#include <string>
#include <vector>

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
  /// See `ExitOptions`. With neither of the first two, the network keeps the exits that it has.
  std::optional<int> exits;
  std::vector<std::string> exit_after;
  double exit_width = 1;
  /// See `ExitPolicy`. Training chooses what is unset on the validation images.
  std::optional<double> exit_threshold;
  std::optional<ExitRule> exit_rule;

  bool operator==(const Design&) const = default;
};

/// `network` with the widths, the depth and the exits of `design`.
[[nodiscard]] Model reshape(Model network, const Design& design);

/// The same, made Bayesian: what training starts from, and then prunes.
[[nodiscard]] Model before_training(Model network, const Design& design);

/// The same, pruned in one step. Under uniform pruning it costs what the trained design will.
/// Otherwise only `flop` does, to within one weight or channel: training decides which ones go.
[[nodiscard]] Model preview(Model network, const Design& design);

/// `model` with what is set in place of its own. Throws `Error` if that does not suit it.
[[nodiscard]] Model with_exit_policy(Model model, std::optional<double> threshold,
                                     std::optional<ExitRule> rule = {});

}  // namespace bnnopt
