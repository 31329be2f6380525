#include "bnnopt/passes/scale.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "bnnopt/analysis/blocks.hpp"
#include "bnnopt/ir/topology.hpp"
#include "bnnopt/passes/remove_channels.hpp"
#include "passes/share.hpp"
#include "passes/units.hpp"

namespace bnnopt {

namespace {

// The first block, which reads the image, and the last, which names the classes, do not count.
Graph remove_blocks(Graph graph, double share) {
  const std::vector<Block> blocks = blocks_before(graph, graph.outputs.back());
  const std::int64_t inner = std::ssize(blocks) - 2;
  std::int64_t surplus = inner - share_of(share, inner);
  for (std::int64_t index = inner; index > 0 && surplus > 0; --index) {
    const auto [input, output] = blocks[index];
    if (graph[input].shape != graph[output].shape) continue;
    graph.redirect(output, input);
    --surplus;
  }
  return tidy(std::move(graph));
}

std::vector<int> scaled_widths(const ChannelGroups& channels, double share) {
  int narrowest = std::numeric_limits<int>::max();
  for (const ChannelGroup& group : channels.groups) {
    const bool can_shrink = !group.fixed && group.units() > 1;
    if (group.convolutional && can_shrink) narrowest = std::min(narrowest, group.width);
  }
  std::vector<int> widths(channels.groups.size());
  std::ranges::transform(channels.groups, widths.begin(), [&](const ChannelGroup& group) {
    const int base = group.convolutional && group.width % narrowest == 0 ? narrowest : group.width;
    return std::max(1, static_cast<int>(share_of(share, base))) * (group.width / base);
  });
  return widths;
}

// `widths` has the most channels that each group may keep.
KeptUnits strongest_units(const Graph& graph, const ChannelGroups& channels,
                          const std::vector<int>& widths) {
  auto strength = per_unit(channels, 0.0);
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Tensor* weights = graph[id].weights();
    for_each_weight(graph, channels, id,
                    [&](std::int64_t index, ChannelUnit made, ChannelUnit read) {
                      strength[made.group][made.unit] += std::abs((*weights)[index]);
                      strength[read.group][read.unit] += std::abs((*weights)[index]);
                    });
  }

  KeptUnits kept = per_unit(channels, true);
  for (std::size_t index = 0; index < kept.size(); ++index) {
    const ChannelGroup& group = channels.groups[index];
    if (group.fixed) continue;
    std::vector<int> order(group.units());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int unit) { return std::pair(-strength[index][unit], unit); });
    const int units = std::clamp(widths[index] / group.unit_size, 1, group.units());
    for (const int unit : std::span(order).subspan(units)) kept[index][unit] = false;
  }
  return kept;
}

}  // namespace

Model scale(Model model, const ScaleOptions& options) {
  require_share("scale", options.width);
  require_share("depth", options.depth);
  if (options.depth < 1) model.graph = remove_blocks(std::move(model.graph), options.depth);
  if (options.width == 1) return model;
  const ChannelGroups channels = find_channel_groups(model.graph);
  const KeptUnits kept =
      strongest_units(model.graph, channels, scaled_widths(channels, options.width));
  return keep_units(std::move(model), channels, kept);
}

Model narrow(Model model, const Graph& like) {
  ChannelGroups channels = find_channel_groups(model.graph);
  // A layer that was narrowed to three channels looks like colours, and `like` knows better.
  for (ChannelGroup& group : channels.groups) group.fixed &= !group.only_colours;
  const ChannelGroups others = find_channel_groups(like);
  std::vector<int> widths(channels.groups.size(), std::numeric_limits<int>::max());
  for (NodeId id = 0; id < model.graph.size(); ++id) {
    const auto other = std::ranges::find(like.nodes, model.graph[id].name, &Node::name);
    if (model.graph[id].weights() == nullptr || other == like.nodes.end()) continue;
    const int group = others.units[other - like.nodes.begin()].front().group;
    widths[channels.units[id].front().group] = others.groups[group].width;
  }
  const KeptUnits kept = strongest_units(model.graph, channels, widths);
  return keep_units(std::move(model), channels, kept);
}

}  // namespace bnnopt
