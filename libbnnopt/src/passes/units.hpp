#pragma once

#include <cstdint>
#include <vector>

#include "bnnopt/analysis/channel_groups.hpp"

namespace bnnopt {

/// One value for each unit of each channel group.
template <class T>
std::vector<std::vector<T>> per_unit(const ChannelGroups& channels, T fill) {
  std::vector<std::vector<T>> values;
  values.reserve(channels.groups.size());
  for (const ChannelGroup& group : channels.groups) values.emplace_back(group.units(), fill);
  return values;
}

/// Calls `visit(index, made, read)` for each weight of node `id`, with the unit that it helps to
/// make and the unit that it reads.
template <class Visit>
void for_each_weight(const Graph& graph, const ChannelGroups& channels, NodeId id, Visit&& visit) {
  const Tensor* weights = graph[id].weights();
  if (weights == nullptr) return;
  const std::vector<ChannelUnit>& made = channels.units[id];
  const std::vector<ChannelUnit>& read = channels.units[graph[id].inputs[0]];
  const std::size_t depth = weights->dims().back();
  const std::size_t filters_per_run = made.size() / (read.size() / depth);
  std::int64_t index = 0;
  for (std::size_t filter = 0; filter < made.size(); ++filter) {
    const std::size_t first = filter / filters_per_run * depth;
    for (const std::int64_t end = index + weights->row_size(); index < end;) {
      for (std::size_t channel = 0; channel < depth; ++channel)
        visit(index++, made[filter], read[first + channel]);
    }
  }
}

}  // namespace bnnopt
