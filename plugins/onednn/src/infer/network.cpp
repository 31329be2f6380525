#include "infer/network.hpp"

#include <algorithm>
#include <bit>

#include "bnnopt/ir/topology.hpp"
#include "bnnopt/passes/fold.hpp"

namespace bnnopt::onednn::infer {

namespace {

Graph simplified(const Graph& original) {
  Graph graph = fold_batch_norm({.graph = original}).graph;
  for (Node& node : graph.nodes) {
    if (node.bias() != nullptr && node.bias()->empty()) *node.bias() = Tensor({node.shape.channels});
  }
  return graph;
}

// Values should stay in a core's cache. Where the weights cannot, larger chunks read them less
// often, so a value may be as large as the largest layer.
Chunk choose_chunk(const Network& network) {
  constexpr std::int64_t max_images = 64;
  constexpr std::int64_t max_passes = 256;
  std::int64_t budget = 512 << 10;
  std::int64_t image_bytes = 1;
  std::int64_t pass_bytes = 1;
  for (NodeId id = 0; id < network.graph.size(); ++id) {
    if (network.layers[id]) budget = std::max(budget, network.layers[id]->weight_bytes());
    std::int64_t& largest = network.split.stochastic[id] ? pass_bytes : image_bytes;
    largest = std::max(largest, network.graph[id].shape.size() * 4);
  }
  const std::int64_t fitting = std::clamp<std::int64_t>(2 * budget / pass_bytes, 1, max_passes);
  const std::int64_t passes = divide_up(network.passes, divide_up(network.passes, fitting));
  const std::uint64_t images =
      std::clamp<std::int64_t>(budget / std::max(image_bytes, pass_bytes * passes), 1, max_images);
  return {static_cast<int>(std::bit_floor(images)), static_cast<int>(passes)};
}

}  // namespace

Network::Network(const Graph& original, int samples, Precision precision)
    : graph(simplified(original)),
      readers(readers_of(graph)),
      split(split_at_dropout(graph)),
      passes(passes_for(graph, samples)),
      layers(graph.size()) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].weights() != nullptr) layers[id] = make_direct_layer(graph, id, precision);
  }
  chunk = choose_chunk(*this);
}

}  // namespace bnnopt::onednn::infer
