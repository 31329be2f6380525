#include "bnnopt/passes/fold.hpp"

#include <algorithm>
#include <utility>

#include "bnnopt/ir/topology.hpp"

namespace bnnopt {

namespace {

void absorb(Node& layer, const BatchNorm& norm) {
  Tensor& bias = *layer.bias();
  if (bias.empty()) bias = Tensor({layer.shape.channels});
  for (int channel = 0; channel < layer.shape.channels; ++channel) {
    const auto [factor, offset] = norm.affine(channel);
    for (float& weight : layer.weights()->row(channel))
      weight = static_cast<float>(weight * factor);
    bias[channel] = static_cast<float>(bias[channel] * factor + offset);
  }
}

BatchNorm dividing_by(double divisor, int channels) {
  BatchNorm norm = BatchNorm::identity(channels);
  norm.scale = Tensor({channels}, static_cast<float>(1 / divisor / norm.affine(0).factor));
  return norm;
}

}  // namespace

Model fold_batch_norm(Model model) {
  Graph& graph = model.graph;
  auto readers = readers_of(graph);
  for (NodeId id = 0; id < graph.size(); ++id) {
    const auto* norm = graph[id].as<BatchNorm>();
    if (norm == nullptr) continue;
    const NodeId layer = graph[id].inputs[0];
    if (graph[layer].weights() == nullptr || readers[layer].size() > 1 ||
        std::ranges::count(graph.outputs, layer) > 0)
      continue;
    absorb(graph[layer], *norm);
    graph.redirect(id, layer);
    readers[layer] = readers[id];
  }
  graph = tidy(std::move(graph));
  return model;
}

Model fold_temperature(Model model) {
  if (model.temperature == 1) return model;
  Graph& graph = model.graph;
  const BatchNorm norm = dividing_by(std::exchange(model.temperature, 1), graph.classes());
  const auto readers = readers_of(graph);
  for (NodeId& exit : graph.outputs) {
    if (graph[exit].weights() != nullptr && readers[exit].empty()) {
      absorb(graph[exit], norm);
    } else {
      exit = graph.add("temperature", norm, {exit});
    }
  }
  graph = tidy(std::move(graph));
  return model;
}

}  // namespace bnnopt
