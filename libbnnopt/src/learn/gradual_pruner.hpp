#pragma once

#include "bnnopt/learn/trainer.hpp"
#include "bnnopt/passes/prune.hpp"

namespace bnnopt {

/// Takes a network to a pruning rate while it trains, and leaves it time to recover.
class GradualPruner {
 public:
  /// `graph` is the one that training starts from.
  GradualPruner(const Graph& graph, const PruneOptions& target);

  /// Call it after each update, with the share of the run that is done.
  void after_step(Trainer& trainer, double done);

  /// What a checkpoint keeps.
  void numbers(const auto& visit) {
    visit("ramp_left", last_left_);
    visit("steps_since_pruning", steps_since_last_);
  }

 private:
  /// `left` is the share of the ramp that lies ahead.
  [[nodiscard]] Masks masks_with_regrowth(const Trainer& trainer, double left) const;

  PruneOptions target_;
  /// The share of the multiply-accumulates that the run starts with.
  double first_density_;
  double last_left_ = 1;
  double steps_since_last_ = 0;
};

}  // namespace bnnopt
