#include "bnnopt/passes/prune.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <tuple>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/ir/verify.hpp"
#include "bnnopt/passes/remove_channels.hpp"
#include "passes/reconnect.hpp"
#include "passes/share.hpp"
#include "passes/units.hpp"

namespace bnnopt {

namespace {

Error out_of_reach(double rate, std::string_view what) {
  return Error{
      fmt::format("prune is {}, but that would leave a layer without {}; prune less or scale less",
                  rate, what)};
}

// Floats that are not negative sort as their bits do, so a histogram of the upper bits can stand in
// for most of a sort.
constexpr unsigned bucket_shift = 16;
constexpr std::uint32_t bucket_width = 1U << bucket_shift;
constexpr std::size_t buckets = std::size_t{1} << (32 - bucket_shift);

// Lee et al.'s LAMP (ICLR'21): each score over the sum of those that are at least as large. The
// k-th largest gets at most about 1/k, so the last few of a layer always outrank the bulk of
// another.
template <class Score>
void rank_within_layer(std::vector<Score>& scores) {
  const auto bits_of = [](Score score) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(score));
  };
  std::vector<double> from(buckets + 1);
  for (const Score score : scores) from[bits_of(score) >> bucket_shift] += score;
  std::partial_sum(from.rbegin(), from.rend(), from.rbegin());
  for (Score& score : scores) {
    if (score == 0) continue;
    const std::uint32_t bits = bits_of(score);
    const double* ends = &from[bits >> bucket_shift];
    const double position = static_cast<double>(bits % bucket_width) / bucket_width;
    score = static_cast<Score>(score / (score + ends[0] + position * (ends[1] - ends[0])));
  }
}

// What stands in for a trainer's saliency.
Saliency lamp_scores(const Graph& graph) {
  Saliency saliency(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Tensor* weights = graph[id].weights();
    if (weights == nullptr) continue;
    saliency[id].resize(weights->size());
    std::ranges::transform(weights->values(), saliency[id].begin(),
                           [](float weight) { return weight * weight; });
    rank_within_layer(saliency[id]);
  }
  return saliency;
}

// Keeps all weights but those that are zero already.
Masks current_masks(const Graph& graph) {
  Masks masks(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (const Tensor* weights = graph[id].weights()) {
      masks[id].resize(weights->size());
      std::ranges::transform(weights->values(), masks[id].begin(),
                             [](float weight) { return weight != 0; });
    }
  }
  return masks;
}

void mask_smallest(const Tensor& weights, double rate, std::vector<std::uint8_t>& mask) {
  std::vector<std::pair<float, int>> sizes(weights.size());
  for (int index = 0; index < weights.size(); ++index)
    sizes[index] = {std::abs(weights[index]), index};
  const std::int64_t count = std::min(share_of(rate, weights.size()), weights.size() - 1);
  std::ranges::nth_element(sizes, sizes.begin() + count);
  for (const auto& [size, index] : std::span(sizes).first(count)) mask[index] = 0;
}

// Removes weights in the order of their saliency per multiply-accumulate. Only the few that lie in
// the bucket of the cut need sorting.
void mask_cheapest(const Graph& graph, double rate, const Saliency& saliency, Masks& masks) {
  std::int64_t total = 0;
  std::int64_t removed = 0;
  std::vector<std::int64_t> spared(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    total += std::ssize(masks[id]) * graph[id].shape.pixels();
    removed += std::ranges::count(masks[id], 0) * graph[id].shape.pixels();
    for (std::int64_t index = 0; index < std::ssize(masks[id]); ++index) {
      const auto rank = [&](std::int64_t at) { return std::pair(masks[id][at], saliency[id][at]); };
      if (rank(index) > rank(spared[id])) spared[id] = index;
    }
  }
  const auto for_each_candidate = [&](auto&& visit) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      const float per_mac = 1 / static_cast<float>(graph[id].shape.pixels());
      for (std::int64_t index = 0; index < std::ssize(masks[id]); ++index) {
        if (masks[id][index] == 0 || index == spared[id]) continue;
        visit(std::bit_cast<std::uint32_t>(saliency[id][index] * per_mac), id, index);
      }
    }
  };

  std::vector<std::int64_t> macs(buckets);
  for_each_candidate([&](std::uint32_t score, NodeId id, std::int64_t /*index*/) {
    macs[score >> bucket_shift] += graph[id].shape.pixels();
  });
  const std::int64_t target = share_of(rate, total);
  std::uint32_t cut = 0;
  for (; removed + macs[cut] < target; removed += macs[cut++]) {
    if (cut + 1 == macs.size()) throw out_of_reach(rate, "weights");
  }

  std::vector<std::tuple<std::uint32_t, NodeId, std::int64_t>> near_cut;
  for_each_candidate([&](std::uint32_t score, NodeId id, std::int64_t index) {
    if (score >> bucket_shift < cut) masks[id][index] = 0;
    if (score >> bucket_shift == cut) near_cut.emplace_back(score, id, index);
  });
  std::ranges::sort(near_cut);
  for (const auto& [score, id, index] : near_cut) {
    if (removed >= target) break;
    masks[id][index] = 0;
    removed += graph[id].shape.pixels();
  }
}

// The units that may go, from the least saliency per multiply-accumulate to the most.
std::vector<ChannelUnit> removal_order(const Graph& graph, const ChannelGroups& channels,
                                       const Saliency& saliency) {
  auto worth = per_unit(channels, 0.0);
  auto macs = per_unit(channels, 0.0);
  for (NodeId id = 0; id < graph.size(); ++id) {
    const auto pixels = static_cast<double>(graph[id].shape.pixels());
    const Tensor* weights = graph[id].weights();
    for_each_weight(
        graph, channels, id, [&](std::int64_t index, ChannelUnit made, ChannelUnit read) {
          worth[read.group][read.unit] +=
              saliency.empty() ? (*weights)[index] * (*weights)[index] : saliency[id][index];
          macs[read.group][read.unit] += pixels;
          macs[made.group][made.unit] += pixels;
        });
  }
  std::vector<ChannelUnit> order;
  for (int group = 0; group < std::ssize(worth); ++group) {
    if (channels.groups[group].fixed) continue;
    if (saliency.empty()) rank_within_layer(worth[group]);
    const auto spared = std::ranges::max_element(worth[group]) - worth[group].begin();
    for (int unit = 0; unit < std::ssize(worth[group]); ++unit) {
      if (unit != spared) order.push_back({group, unit});
    }
  }
  std::ranges::sort(order, {}, [&](ChannelUnit at) {
    return std::tuple(worth[at.group][at.unit] / macs[at.group][at.unit], at.group, at.unit);
  });
  return order;
}

void mask_channels(const Graph& graph, double rate, const Saliency& saliency, Masks& masks) {
  const ChannelGroups channels = find_channel_groups(graph);
  const std::vector<ChannelUnit> order = removal_order(graph, channels, saliency);
  auto turns = per_unit(channels, order.size());
  for (std::size_t turn = 0; turn < order.size(); ++turn)
    turns[order[turn].group][order[turn].unit] = turn;

  // A weight goes with the first of its two units.
  const auto for_each_turn = [&](auto&& visit) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      for_each_weight(
          graph, channels, id, [&](std::int64_t index, ChannelUnit made, ChannelUnit read) {
            visit(std::min(turns[made.group][made.unit], turns[read.group][read.unit]), id, index);
          });
    }
  };
  std::vector<std::int64_t> macs(order.size() + 1);
  std::int64_t removed = 0;
  for_each_turn([&](std::size_t turn, NodeId id, std::int64_t index) {
    (masks[id][index] == 0 ? removed : macs[turn]) += graph[id].shape.pixels();
  });
  const std::int64_t target = share_of(rate, std::accumulate(macs.begin(), macs.end(), removed));
  std::size_t last = 0;
  for (; removed < target; removed += macs[last++]) {
    if (last == order.size()) throw out_of_reach(rate, "channels");
  }
  for_each_turn([&](std::size_t turn, NodeId id, std::int64_t index) {
    if (turn < last) masks[id][index] = 0;
  });
}

}  // namespace

Masks choose_masks(const Graph& graph, const PruneOptions& options, const Saliency& saliency) {
  if (std::isnan(options.rate) || options.rate < 0 || options.rate >= 1) {
    throw Error(fmt::format("prune is {}; use at least 0 and less than 1", options.rate));
  }
  Masks masks = current_masks(graph);
  if (options.rate == 0) return masks;
  if (options.method == Pruning::uniform) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (const Tensor* weights = graph[id].weights())
        mask_smallest(*weights, options.rate, masks[id]);
    }
  } else if (options.method == Pruning::channels) {
    mask_channels(graph, options.rate, saliency, masks);
  } else if (saliency.empty()) {
    mask_cheapest(graph, options.rate, lamp_scores(graph), masks);
  } else {
    mask_cheapest(graph, options.rate, saliency, masks);
  }
  // An early exit's few weights may all rank low, where a network with one exit would just fail.
  if (graph.exits() > 1) reconnect_exits(graph, current_masks(graph), masks);
  return masks;
}

Masks regrow(const Graph& graph, const Masks& masks, double rate, Saliency demand) {
  Masks grown = masks;
  for (NodeId id = 0; id < graph.size(); ++id) {
    std::ranges::fill(grown[id], 1);
    std::ranges::transform(masks[id], demand[id], demand[id].begin(), [](bool kept, float score) {
      return kept ? std::numeric_limits<float>::max() : score;
    });
  }
  if (rate > 0) mask_cheapest(graph, rate, demand, grown);
  for (NodeId id = 0; id < graph.size(); ++id) {
    std::ranges::transform(masks[id], grown[id], grown[id].begin(), std::bit_or{});
  }
  return grown;
}

Model prune(Model model, const PruneOptions& options) {
  const Masks masks = choose_masks(model.graph, options);
  for (NodeId id = 0; id < model.graph.size(); ++id) {
    Tensor* weights = model.graph[id].weights();
    for (std::int64_t index = 0; index < std::ssize(masks[id]); ++index) {
      if (masks[id][index] == 0) (*weights)[index] = 0;
    }
  }
  verify(model);
  return options.method == Pruning::channels ? remove_unread_channels(std::move(model))
                                             : std::move(model);
}

}  // namespace bnnopt
