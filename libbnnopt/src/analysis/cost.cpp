#include "bnnopt/analysis/cost.hpp"

namespace bnnopt {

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
    cost.flop += 2 * layer.macs * samples;
    cost.flop_cached += 2 * layer.macs * (layer.stochastic ? passes : 1);
    cost.flop_dense += 2 * layer.weights * pixels * samples;
  }
  return cost;
}

}  // namespace bnnopt
