#include "bnnopt/analysis/cost.hpp"

#include <cmath>

#include "bnnopt/ir/topology.hpp"

namespace bnnopt {

ExitCost Cost::mean(std::span<const double> shares) const {
  double plain = 0;
  double cached = 0;
  for (std::size_t exit = 0; exit < exits.size(); ++exit) {
    plain += shares[exit] * static_cast<double>(exits[exit].flop);
    cached += shares[exit] * static_cast<double>(exits[exit].flop_cached);
  }
  return {std::llround(plain), std::llround(cached)};
}

Cost cost_of(const Graph& graph, int samples) {
  const int passes = passes_for(graph, samples);
  const Split split = split_at_dropout(graph);
  Cost cost;
  for (NodeId id = 0; id < graph.size(); ++id) {
    LayerCost& layer = cost.layers.emplace_back(LayerCost{.stochastic = split.stochastic[id]});
    const Tensor* weights = graph[id].weights();
    if (weights == nullptr) continue;
    const std::int64_t pixels = graph[id].shape.pixels();
    layer.weights = weights->size();
    layer.nonzero_weights = weights->count_nonzero();
    layer.macs = layer.nonzero_weights * pixels;

    cost.weights += layer.weights;
    cost.nonzero_weights += layer.nonzero_weights;
    cost.flop_dense += 2 * layer.weights * pixels * samples;
  }
  for (std::vector<NodeId> so_far; const NodeId exit : graph.outputs) {
    so_far.push_back(exit);
    const std::vector<bool> needed = upstream_of(graph, so_far);
    ExitCost& sum = cost.exits.emplace_back();
    for (NodeId id = 0; id < graph.size(); ++id) {
      const std::int64_t flop = needed[id] ? 2 * cost.layers[id].macs : 0;
      sum.flop += flop * samples;
      sum.flop_cached += flop * (split.stochastic[id] ? passes : 1);
    }
    cost.flop = sum.flop;
    cost.flop_cached = sum.flop_cached;
  }
  return cost;
}

SamplingCost sampling_cost_of(const Graph& graph, int samples) {
  const Cost cost = cost_of(graph, samples);
  const std::vector<bool> in_backbone = upstream_of(graph, {graph.outputs.back()});
  SamplingCost result;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const std::int64_t flop = 2 * cost.layers[id].macs;
    const bool stochastic = cost.layers[id].stochastic;
    (in_backbone[id] && !stochastic ? result.main : result.exits) += flop;
    if (in_backbone[id]) result.single_exit_cached += flop * (stochastic ? samples : 1);
  }
  result.single_exit = samples * (result.main + result.exits);
  result.multi_exit = result.main + passes_for(graph, samples) * result.exits;
  return result;
}

}  // namespace bnnopt
