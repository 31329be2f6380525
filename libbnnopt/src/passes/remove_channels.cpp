#include "bnnopt/passes/remove_channels.hpp"

#include <algorithm>
#include <utility>

#include "bnnopt/ir/topology.hpp"
#include "passes/units.hpp"

namespace bnnopt {

Model keep_units(Model model, const ChannelGroups& channels, const KeptUnits& kept) {
  const auto kept_channels = [&](NodeId id) {
    std::vector<int> indices;
    for (int channel = 0; const ChannelUnit& unit : channels.units[id]) {
      if (kept[unit.group][unit.unit]) indices.push_back(channel);
      ++channel;
    }
    return indices;
  };
  for (NodeId id = 0; id < model.graph.size(); ++id) {
    Node& node = model.graph[id];
    std::visit(
        [&](auto& op) {
          if constexpr (requires { op.keep_channels({}); }) {
            op.keep_channels({.input = kept_channels(node.inputs[0]), .output = kept_channels(id)});
          }
        },
        node.op);
  }
  model.graph = tidy(std::move(model.graph));
  return model;
}

Model remove_unread_channels(Model model) {
  const Graph& graph = model.graph;
  const ChannelGroups channels = find_channel_groups(graph);
  KeptUnits kept = per_unit(channels, false);
  for (std::size_t group = 0; group < kept.size(); ++group) {
    if (channels.groups[group].fixed) kept[group].flip();
  }
  // A unit is needed if a needed one reads it. Residual adds can tie a later layer to an earlier
  // one, so one sweep from the exits may not find them all.
  for (bool grew = true; grew;) {
    grew = false;
    for (NodeId id = graph.size() - 1; id > 0; --id) {
      const Tensor* weights = graph[id].weights();
      for_each_weight(graph, channels, id,
                      [&](std::int64_t index, ChannelUnit made, ChannelUnit read) {
                        if ((*weights)[index] != 0 && kept[made.group][made.unit] &&
                            !kept[read.group][read.unit]) {
                          kept[read.group][read.unit] = true;
                          grew = true;
                        }
                      });
    }
  }
  for (std::vector<bool>& units : kept) {
    if (std::ranges::count(units, true) == 0) units.front() = true;
  }
  return keep_units(std::move(model), channels, kept);
}

}  // namespace bnnopt
