#include "infer/network.hpp"

#include <algorithm>
#include <bit>

#include "bnnopt/ir/topology.hpp"
#include "bnnopt/passes/fold.hpp"
#include "common/layer_geometry.hpp"
#include "infer/shuffle.hpp"

namespace bnnopt::onednn::infer {

namespace {

// Zeroes the filters of `layer` that are not `needed`, and marks the channels that the rest read.
void trim_layer(Node& layer, const std::vector<char>& needed, std::vector<char>& read) {
  Tensor& weights = *layer.weights();
  const std::size_t depth = weights.dims().back();
  const std::size_t filters_per_group = needed.size() / (read.size() / depth);
  for (std::size_t filter = 0; filter < needed.size(); ++filter) {
    const std::span<float> row = weights.row(filter);
    if (needed[filter] == 0) std::ranges::fill(row, 0);
    char* group = &read[filter / filters_per_group * depth];
    for (std::size_t tap = 0; tap < row.size(); tap += depth) {
      std::transform(group, group + depth, &row[tap], group, [](char is_read, float weight) {
        return static_cast<char>(is_read | static_cast<char>(weight != 0));
      });
    }
  }
}

// Prunes the filters whose output reaches no exit. They stay in place, so masks keep their units.
void prune_unread_filters(Graph& graph) {
  std::vector<std::vector<char>> needed(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id)
    needed[id].resize(graph[id].shape.channels, std::ranges::count(graph.outputs, id) > 0 ? 1 : 0);
  for (NodeId id = graph.size() - 1; id > 0; --id) {
    Node& node = graph[id];
    if (node.weights() != nullptr) {
      trim_layer(node, needed[id], needed[node.inputs[0]]);
      continue;
    }
    const bool concatenates = node.as<Concat>() != nullptr;
    for (std::size_t first = 0; const NodeId input : node.inputs) {
      std::vector<char>& read = needed[input];
      // A flatten repeats its input's channels.
      const std::size_t count = concatenates ? read.size() : needed[id].size();
      for (std::size_t at = 0; at < count; ++at) read[at % read.size()] |= needed[id][first + at];
      if (concatenates) first += count;
    }
  }
}

Graph simplified(const Graph& original) {
  Graph graph = fold_batch_norm({.graph = original}).graph;
  for (Node& node : graph.nodes) {
    if (node.bias() != nullptr && node.bias()->empty())
      *node.bias() = Tensor({node.shape.channels});
  }
  prune_unread_filters(graph);
  return graph;
}

// Whether skipping zeros beats oneDNN, from rough counts of cycles for one image.
bool suits_sparse(const Network& network, NodeId id, Order input_order) {
  const Node& node = network.graph[id];
  const LayerGeometry layer = LayerGeometry::of(network.graph, id);
  const double lanes = vector_lanes();
  const double items = network.split.stochastic[id] ? network.passes : 1;
  const double positions = static_cast<double>(layer.output.pixels()) * items;
  const auto nonzero = static_cast<double>(node.weights()->count_nonzero());
  const auto all = static_cast<double>(node.weights()->size());
  if (nonzero > 0.9 * all && input_order == Order::channels_last) return false;

  // oneDNN's vectors span filters and ours positions, which a batch helps to fill.
  const int filters =
      layer.output.channels / (layer.groups == layer.output.channels ? 1 : layer.groups);
  const double padding = static_cast<double>(round_up(filters, vector_lanes())) / filters;
  constexpr double call_cycles = 2000;
  double dense = call_cycles + 0.55 * all * padding * std::max(positions, 3.0) / lanes;
  double sparse = 1.4 * nonzero * std::max(positions / lanes, 0.7);
  // A change of order tends to need another one back.
  (input_order == Order::planes ? dense : sparse) +=
      1.5 * static_cast<double>(layer.input.size()) * items;
  return sparse < dense;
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
  std::vector<Order> orders(graph.size(), Order::channels_last);
  for (NodeId id = 1; id < graph.size(); ++id) {
    orders[id] = orders[graph[id].inputs[0]];
    if (graph[id].weights() == nullptr) continue;
    layers[id] = suits_sparse(*this, id, orders[id]) ? make_sparse_layer(graph, id)
                                                     : make_direct_layer(graph, id, precision);
    orders[id] = layers[id]->order();
  }
  chunk = choose_chunk(*this);
}

}  // namespace bnnopt::onednn::infer
