#include "flow/renormalize.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "bnnopt/ir/topology.hpp"
#include "bnnopt/learn/reference.hpp"
#include "data/slice.hpp"

namespace bnnopt {

namespace {

// The root mean square that PyTorch's usual recipes leave in such filters.
constexpr double weight_size = 0.04;
// The reference interpreter is slow, and training soon replaces the statistics.
constexpr std::int64_t sampled_pixels = 1 << 16;
constexpr std::int64_t fewest_images = 8;

// With one pixel, a small batch has too few values to normalize.
bool takes_norm(const Node& node) { return node.as<Conv>() != nullptr && node.shape.pixels() > 1; }

bool has_norm(const Graph& graph, const std::vector<NodeId>& readers) {
  return readers.size() == 1 && graph[readers.front()].as<BatchNorm>() != nullptr;
}

// For each of `layers`, the batch norm that leaves its values as they are, in training too.
std::vector<BatchNorm> neutral_norms(const Graph& graph, const std::vector<NodeId>& layers,
                                     const Images& sample) {
  std::vector<BatchNorm> norms;
  norms.reserve(layers.size());
  for (const NodeId id : layers) {
    const Tensor zeros({graph[id].shape.channels});
    norms.push_back({zeros, zeros, zeros, zeros});
  }
  const auto count = static_cast<int>(std::min<std::int64_t>(
      sample.count, std::max(sampled_pixels / sample.shape.pixels(), fewest_images)));
  for (int image = 0; image < count && !layers.empty(); ++image) {
    const std::vector<Values> values = interpret(
        graph, slice_of(sample, image, 1), {.first_image = static_cast<std::uint32_t>(image)});
    for (std::size_t layer = 0; layer < layers.size(); ++layer) {
      const Values& value = values[layers[layer]];
      const int channels = value.shape.channels;
      const auto share = 1 / static_cast<double>(count * value.shape.pixels());
      for (int channel = 0; channel < channels; ++channel) {
        double sum = 0;
        double squares = 0;
        for (std::size_t i = channel; i < value.data.size(); i += channels) {
          sum += value.data[i];
          squares += value.data[i] * value.data[i];
        }
        norms[layer].mean[channel] += static_cast<float>(share * sum);
        norms[layer].variance[channel] += static_cast<float>(share * squares);
      }
    }
  }
  for (BatchNorm& norm : norms) {
    norm.shift = norm.mean;
    for (int channel = 0; channel < norm.mean.size(); ++channel) {
      float& variance = norm.variance[channel];
      variance = std::max(variance - norm.mean[channel] * norm.mean[channel], 0.0F);
      norm.scale[channel] = static_cast<float>(std::sqrt(variance + norm.epsilon));
    }
  }
  return norms;
}

Graph with_norms(Graph graph, const Images& sample) {
  const auto readers = readers_of(graph);
  std::vector<NodeId> bare;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (takes_norm(graph[id]) && !has_norm(graph, readers[id])) bare.push_back(id);
  }
  std::vector<BatchNorm> norms = neutral_norms(graph, bare, sample);
  for (std::size_t index = 0; const NodeId id : bare)
    graph.redirect(id, graph.add(graph[id].name + ".norm", std::move(norms[index++]), {id}));
  return tidy(std::move(graph));
}

// The batch norm takes over the bias, and undoes the change of size.
void resize_filters(Node& conv, BatchNorm& norm) {
  const Tensor bias = std::exchange(*conv.bias(), {});
  for (int channel = 0; channel < conv.shape.channels; ++channel) {
    if (!bias.empty()) norm.mean[channel] -= bias[channel];
    const std::span<float> filter = conv.weights()->row(channel);
    const double squares = std::inner_product(filter.begin(), filter.end(), filter.begin(), 0.0);
    // Such a filter has died, and would only add noise if it were enlarged.
    if (squares == 0 || norm.variance[channel] < norm.epsilon) continue;
    const auto kept = static_cast<double>(std::ssize(filter) - std::ranges::count(filter, 0));
    const auto factor = static_cast<float>(weight_size / std::sqrt(squares / kept));
    const double gain = norm.affine(channel).factor;
    for (float& weight : filter) weight *= factor;
    norm.mean[channel] *= factor;
    norm.variance[channel] *= factor * factor;
    norm.scale[channel] =
        static_cast<float>(gain / factor * std::sqrt(norm.variance[channel] + norm.epsilon));
  }
}

}  // namespace

Graph renormalize(Graph graph, const Images& sample) {
  graph = with_norms(std::move(graph), sample);
  const auto readers = readers_of(graph);
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (takes_norm(graph[id]))
      resize_filters(graph[id], *graph[readers[id].front()].as<BatchNorm>());
  }
  return graph;
}

}  // namespace bnnopt
