#include "passes/reconnect.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace bnnopt {

namespace {

struct Channel {
  NodeId node = 0;
  int number = 0;
};

// Calls `visit(source, weight)` for all that `channel` is made from, until that returns true.
// Without weights, `weight` is unset.
bool any_source(const Graph& graph, Channel channel, const auto& visit) {
  const Node& node = graph[channel.node];
  if (const Tensor* weights = node.weights()) {
    const int depth = weights->dims().back();
    const int groups = graph[node.inputs[0]].shape.channels / depth;
    const int first = channel.number / (node.shape.channels / groups) * depth;
    for (std::int64_t at = 0; at < weights->row_size(); ++at) {
      const Channel source{node.inputs[0], first + static_cast<int>(at % depth)};
      if (visit(source, std::optional(channel.number * weights->row_size() + at))) return true;
    }
    return false;
  }
  const bool concatenates = node.as<Concat>() != nullptr;
  for (int number = channel.number; const NodeId input : node.inputs) {
    const int channels = graph[input].shape.channels;
    // A flatten repeats its input's channels.
    const bool is_source = !concatenates || (number >= 0 && number < channels);
    if (is_source && visit(Channel{input, number % channels}, std::optional<std::int64_t>()))
      return true;
    if (concatenates) number -= channels;
  }
  return false;
}

// For each node and channel, whether the image reaches it through the weights that `masks` keep.
std::vector<std::vector<bool>> reach_under(const Graph& graph, const Masks& masks) {
  std::vector<std::vector<bool>> reach{std::vector(graph.input_shape().channels, true)};
  for (NodeId id = 1; id < graph.size(); ++id) {
    std::vector<bool> reached(graph[id].shape.channels);
    for (int number = 0; number < graph[id].shape.channels; ++number) {
      reached[number] = any_source(graph, {id, number}, [&](Channel source, auto weight) {
        return (!weight || masks[id][*weight] != 0) && reach[source.node][source.number];
      });
    }
    reach.push_back(std::move(reached));
  }
  return reach;
}

}  // namespace

void reconnect_exits(const Graph& graph, const Masks& before, Masks& masks) {
  auto reach = reach_under(graph, masks);
  for (const NodeId exit : graph.outputs) {
    if (std::ranges::count(reach[exit], true) > 0) continue;
    const auto possible = reach_under(graph, before);
    const auto start = std::ranges::find(possible[exit], true);
    if (start == possible[exit].end()) continue;
    // Back from the exit along the largest weights, until it meets what is still connected.
    for (Channel at{exit, static_cast<int>(start - possible[exit].begin())};
         !reach[at.node][at.number];) {
      const Channel from = at;
      std::optional<std::int64_t> spared;
      std::pair best(false, -1.0F);
      any_source(graph, from, [&](Channel source, std::optional<std::int64_t> weight) {
        const std::pair<bool, float> merit(
            reach[source.node][source.number],
            weight ? std::abs((*graph[from.node].weights())[*weight]) : 0);
        if (possible[source.node][source.number] && (!weight || before[from.node][*weight] != 0) &&
            merit > best) {
          best = merit;
          at = source;
          spared = weight;
        }
        return false;
      });
      if (spared) masks[from.node][*spared] = 1;
    }
    reach = reach_under(graph, masks);
  }
}

}  // namespace bnnopt
