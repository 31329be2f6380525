#include "bnnopt/analysis/channel_groups.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "ir/components.hpp"

namespace bnnopt {

namespace {

// A channel of a node's value is channel `index` of the node `source` that produced it.
struct Origin {
  NodeId source;
  int index;
};
using Origins = std::vector<Origin>;

// Follows channels through a graph, and notes what each op demands of the nodes that made them.
struct Tracer {
  std::vector<Origins> origins;
  std::vector<ChannelGroup> demands;
  std::vector<std::pair<int, int>> ties;
  // The input, and the layers whose channels are still the image's colours.
  std::set<NodeId> colour_sources{0};

  explicit Tracer(const Graph& graph) : demands(graph.size()) {
    for (NodeId id = 0; id < graph.size(); ++id) origins.push_back(trace(graph[id], id));
    fix(origins.front());
    for (const NodeId exit : graph.outputs) fix(origins[exit]);
  }

  Origins trace(const Node& node, NodeId id) {
    Origins result;
    switch (std::visit([](const auto& op) { return op.channel_rule(); }, node.op)) {
      case ChannelRule::produces:
        for (int index = 0; index < node.shape.channels; ++index) result.push_back({id, index});
        demands[id].width = node.shape.channels;
        if (const auto* conv = node.as<Conv>()) {
          demands[id].convolutional = true;
          if (converts_colours(node, *conv)) colour_sources.insert(id);
          divide(result, conv->groups);
          divide(origins[node.inputs[0]], conv->groups);
        }
        break;
      case ChannelRule::preserves:
        result = origins[node.inputs[0]];
        for (const NodeId input : node.inputs) tie(result, origins[input]);
        break;
      case ChannelRule::concatenates:
        for (const NodeId input : node.inputs) append(result, input);
        break;
      case ChannelRule::flattens:
        while (std::ssize(result) < node.shape.channels) append(result, node.inputs[0]);
        break;
    }
    return result;
  }

  // As from RGB to BGR. Its shape tells, since training and initialization change its weights.
  [[nodiscard]] bool converts_colours(const Node& node, const Conv& conv) const {
    constexpr int colours = 3;
    const auto is_colour = [&](Origin origin) { return colour_sources.contains(origin.source); };
    return conv.window.taps() == 1 && node.shape.channels <= colours &&
           std::ranges::all_of(origins[node.inputs[0]], is_colour);
  }

  void append(Origins& result, NodeId input) const {
    result.insert(result.end(), origins[input].begin(), origins[input].end());
  }

  void fix(const Origins& channels) {
    for (const Origin& origin : channels) demands[origin.source].fixed = true;
  }

  // Layers whose channels meet at different offsets cannot shrink in step.
  void tie(const Origins& left, const Origins& right) {
    if (!std::ranges::equal(left, right, {}, &Origin::index, &Origin::index)) {
      fix(left);
      fix(right);
      return;
    }
    for (std::size_t channel = 0; channel < left.size(); ++channel) {
      if (left[channel].index == 0) ties.emplace_back(left[channel].source, right[channel].source);
    }
  }

  void divide(const Origins& channels, int runs) {
    if (runs == 1) return;
    ChannelGroup& demand = demands[channels.front().source];
    if (demand.width == std::ssize(channels)) {
      demand.unit_size = std::lcm(demand.unit_size, runs);
    } else {
      fix(channels);
    }
  }
};

}  // namespace

ChannelGroups find_channel_groups(const Graph& graph) {
  const Tracer tracer(graph);
  const std::vector<int> sets = tied_sets(graph.size(), tracer.ties);

  ChannelGroups result;
  std::vector<int> group_of_set(graph.size(), -1);
  for (NodeId id = 0; id < graph.size(); ++id) {
    const ChannelGroup& demand = tracer.demands[id];
    if (demand.width == 0) continue;
    int& index = group_of_set[sets[id]];
    if (index < 0) {
      index = static_cast<int>(result.groups.size());
      result.groups.push_back(demand);
    }
    ChannelGroup& group = result.groups[index];
    group.unit_size = std::lcm(group.unit_size, demand.unit_size);
    group.fixed |= demand.fixed;
    group.only_colours |= tracer.colour_sources.contains(id);
    group.convolutional |= demand.convolutional;
  }
  for (ChannelGroup& group : result.groups) {
    group.only_colours &= !group.fixed;
    group.fixed |= group.only_colours;
  }
  for (const Origins& channels : tracer.origins) {
    std::vector<ChannelUnit>& units = result.units.emplace_back();
    for (const Origin& origin : channels) {
      const int group = group_of_set[sets[origin.source]];
      units.push_back({group, origin.index % result.groups[group].units()});
    }
  }
  return result;
}

}  // namespace bnnopt
