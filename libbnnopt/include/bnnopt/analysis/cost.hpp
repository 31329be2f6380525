#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bnnopt/analysis/split.hpp"
#include "bnnopt/ir/graph.hpp"

namespace bnnopt {

struct LayerCost {
  std::int64_t weights = 0;
  std::int64_t nonzero_weights = 0;
  /// Multiply-accumulates with a non-zero weight, in one pass over one image.
  std::int64_t macs = 0;
  bool stochastic = false;
};

/// `Cost::flop` and `Cost::flop_cached` for an image that leaves early.
struct ExitCost {
  std::int64_t flop = 0;
  std::int64_t flop_cached = 0;
};

/// What one prediction for one image costs, if it goes through all exits.
struct Cost {
  /// 2 x samples x multiply-accumulates with a non-zero weight, as HEART'25 counts.
  std::int64_t flop = 0;
  /// The same with the deterministic part counted once: what bnnopt executes.
  std::int64_t flop_cached = 0;
  /// `flop` as if nothing were pruned.
  std::int64_t flop_dense = 0;
  /// Of convolutions and dense layers, without biases.
  std::int64_t weights = 0;
  std::int64_t nonzero_weights = 0;
  /// One per node.
  std::vector<LayerCost> layers;
  /// One per exit: all that it and the exits before it need.
  std::vector<ExitCost> exits;

  /// Over images of which each exit answers its share.
  [[nodiscard]] ExitCost mean(std::span<const double> shares) const;

  /// The share of the multiply-accumulates that pruning has left.
  [[nodiscard]] double density() const {
    return flop_dense > 0 ? static_cast<double>(flop) / static_cast<double>(flop_dense) : 1;
  }
};

[[nodiscard]] Cost cost_of(const Graph& graph, int samples = default_samples);

/// What exits save in drawing S samples, by DAC'23's Eq. 1 to 3, in FLOP.
struct SamplingCost {
  /// One pass over the deterministic part of the backbone, and over all the rest.
  std::int64_t main = 0;
  std::int64_t exits = 0;
  /// Eq. 1: S passes over both.
  std::int64_t single_exit = 0;
  /// Eq. 2: `main` once, and ⌈S / exits⌉ passes over the rest. `Cost::flop_cached` is at most this,
  /// since it also counts an exit's layers ahead of its dropout once.
  std::int64_t multi_exit = 0;
  /// The fair match for that: the `flop_cached` of the network without its early exits.
  std::int64_t single_exit_cached = 0;

  /// Eq. 3.
  [[nodiscard]] double reduction() const {
    return multi_exit > 0 ? static_cast<double>(single_exit) / static_cast<double>(multi_exit) : 1;
  }
};

[[nodiscard]] SamplingCost sampling_cost_of(const Graph& graph, int samples = default_samples);

}  // namespace bnnopt
