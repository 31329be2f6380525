#pragma once

#include <vector>

#include "bnnopt/ir/graph.hpp"

namespace bnnopt {

/// Divides a network into the part that runs once per image and the part that runs once per
/// Monte Carlo pass. Cost, CPU inference and hardware all follow it.
struct Split {
  /// Per node: whether it is, or is downstream of, a dropout with a rate above 0.
  std::vector<bool> stochastic;
  /// The deterministic values that stochastic nodes read, in ascending order: what must be cached.
  std::vector<NodeId> boundary;
};

[[nodiscard]] Split split_at_dropout(const Graph& graph);

inline constexpr int default_samples = 10;
inline constexpr int max_samples = 65536;

/// Passes over the stochastic part that give `samples` samples. Each gives one per exit.
/// Throws `Error` unless `samples` is from 1 to `max_samples`.
[[nodiscard]] int passes_for(const Graph& graph, int samples);

}  // namespace bnnopt
