#include "flow/explore/designs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "bnnopt/analysis/cost.hpp"
#include "flow/explore/goal.hpp"
#include "flow/explore/space.hpp"
#include "ir/graph_checksum.hpp"

namespace bnnopt::exploration {

namespace {

NamedValues costs_of(const Cost& cost) {
  return {{key_of(CostMetric::flop), static_cast<double>(cost.flop)},
          {key_of(CostMetric::flop_cached), static_cast<double>(cost.flop_cached)}};
}

Cost up_to_first_exit(Cost cost) {
  cost.flop = cost.exits.front().flop;
  cost.flop_cached = cost.exits.front().flop_cached;
  return cost;
}

// Training decides which layers keep their weights. At best, the cached layers keep all of theirs.
std::int64_t least_flop_cached(const Graph& graph, const Cost& cost) {
  std::int64_t macs = 0;
  std::int64_t cacheable = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const LayerCost& layer = cost.layers[id];
    macs += layer.macs;
    if (!layer.stochastic) cacheable += layer.weights * graph[id].shape.pixels();
  }
  const std::int64_t cached = std::min(macs, cacheable);
  return 2 * cached + (macs - cached) * (cost.flop / std::max<std::int64_t>(macs, 1));
}

}  // namespace

bool same_network(std::string_view one, std::string_view other) {
  return one.substr(0, one.find('@')) == other.substr(0, other.find('@'));
}

Designs::Designs(const Model& network, const ExploreOptions& options, double baseline_scale)
    : network_(&network),
      baseline_scale_(baseline_scale),
      whole_front_(options.goal.strategy == Strategy::pareto),
      counts_cycles_(options.goal.cost == CostMetric::latency),
      fixed_(options.training),
      own_(options.space.own),
      space_(space_of(network, options, baseline_scale)) {
  fixed_.soft_targets = {};
  fixed_.cutoffs = {};
  fixed_.checkpoint = {};
  // Leaving early saves no cycles.
  if (counts_cycles_ && !fixed_.design.exit_threshold) fixed_.design.exit_threshold = 1;
  const Range samples =
      options.space.samples.value_or(Range{1.0 * fixed_.samples, 1.0 * fixed_.samples});
  const auto unpruned_cost = [&](double width, double layers, double sample_count, bool most_exits,
                                 bool leaves_at_once = false) {
    NamedValues params = mild_params(0);
    if (const Dimension* exits = find_dimension(space_, "exits"))
      params["exits"] = most_exits ? exits->high : exits->low;
    params["scale"] = width;
    params["bayes_layers"] = layers;
    const Graph graph = before_training(network, with_params(fixed_, params).design).graph;
    const Cost cost = cost_of(graph, static_cast<int>(sample_count));
    return costs_of(leaves_at_once ? up_to_first_exit(cost) : cost)
               .at(key_of(counts_cycles_ ? CostMetric::flop_cached : options.goal.cost)) /
           cost.density();
  };
  const Dimension& prune = space_.dimensions.front();
  const Dimension& widths = space_.dimensions.at(1);
  const Dimension& layers = space_.dimensions.at(3);
  costs_ = {unpruned_cost(widths.low, layers.low, samples.low, false) * (1 - prune.high),
            unpruned_cost(widths.high, layers.high, samples.high, true) * (1 - prune.low)};
  if (fixed_.design.exit_threshold != 1 || options.space.exit_threshold) {
    costs_.low =
        std::min(costs_.low,
                 unpruned_cost(widths.low, layers.low, samples.low, true, true) * (1 - prune.high));
  }
  widest_cost_ = unpruned_cost(widths.high, layers.low, at(mild_params(0)).samples, true);

  // How early images leave shows only after training.
  if (counts_cycles_ || reshape(network, fullest(fixed_.design, space_)).graph.exits() > 1) return;
  // Pruning may take its share from the uncached layers alone.
  const bool is_exact = options.goal.cost == CostMetric::flop || prune.high == 0;
  const double least = is_exact ? costs_.low : costs_.low / samples.low;
  // What the user's own dimensions do to the cost shows only point by point.
  if (const auto cap = options.goal.limits.max_cost; cap && *cap < least && own_.empty()) {
    throw Error(fmt::format(
        "max-cost is {}, but the cheapest design costs about {:.0f}; raise it, or widen "
        "prune-range or scale-range",
        *cap, costs_.low));
  }
}

Range Designs::costs(const Metrics& baseline) const {
  if (!counts_cycles_) return costs_;
  // An accelerator takes at most one pixel a cycle.
  return {static_cast<double>(network_->graph.input_shape().pixels()),
          static_cast<double>(baseline.latency_cycles.value_or(0))};
}

TrainOptions Designs::at(const NamedValues& params) const {
  TrainOptions training = with_params(fixed_, params);
  for (const auto& [dimension, apply] : own_) {
    apply(params.at(dimension.name), training.design, training.recipe);
  }
  return training;
}

NamedValues Designs::mild_params(double prune_position) const {
  std::vector<double> position{prune_position, 1, 0, 0};
  position.resize(space_.size(), 0.5);
  NamedValues params = space_.params_at(position);
  if (const Dimension* thresholds = find_dimension(space_, "exit_threshold"))
    params[thresholds->name] = thresholds->high;
  return params;
}

TrainOptions Designs::baseline() const {
  TrainOptions training = fixed_;
  training.design = {
      .scale = baseline_scale_, .mask_unit = fixed_.design.mask_unit, .exit_threshold = 1};
  // A trained network is only scored, and new exits would know nothing.
  if (!network_->trained) {
    const Design most = fullest(fixed_.design, space_);
    training.design.exits = most.exits;
    training.design.exit_after = most.exit_after;
    training.design.exit_width = most.exit_width;
  }
  return training;
}

std::vector<NamedValues> Designs::first_guesses(const Limits& limits) const {
  const Dimension& prune = space_.dimensions.front();
  const double cap = counts_cycles_ ? widest_cost_ : limits.max_cost.value_or(widest_cost_);
  const double left = 0.8 * std::min(cap / widest_cost_, cost_of(network_->graph).density() / 2);
  // A whole front starts as a ladder of costs, on which each rung is a parent for the next.
  const auto [count, step] = whole_front_ ? std::pair(5, 2.5) : std::pair(2, 4.0);
  std::vector<NamedValues> guesses;
  guesses.reserve(count);
  for (int rung = 0; rung < count; ++rung) {
    guesses.push_back(mild_params(prune.position_of(1 - left / std::pow(step, rung))));
  }
  return guesses;
}

Screening Designs::screen(const NamedValues& params) const {
  const TrainOptions training = at(params);
  const Design& design = training.design;
  const Graph graph = preview(*network_, design).graph;
  Cost cost = cost_of(graph, training.samples);
  Screening screening{.identity = fmt::format("{}-{}", checksum_of(graph, false).text(),
                                              cost.flop / training.samples),
                      .expected = costs_of(cost)};
  for (const OwnDimension& own : own_) {
    screening.identity += fmt::format("-{}", params.at(own.dimension.name));
  }
  screening.identity += fmt::format("@{}-{}", training.samples, design.exit_threshold.value_or(-1));
  const bool is_exact = design.prune == 0 || design.pruning == Pruning::uniform;
  if (graph.exits() > 1 && design.exit_threshold != 1) {
    // At best all images leave at once, and pruning may leave the first exit next to nothing.
    if (!is_exact) return screening;
    cost = up_to_first_exit(cost);
  } else if (!is_exact) {
    cost.flop_cached = least_flop_cached(graph, cost);
  }
  screening.at_best = costs_of(cost);
  return screening;
}

}  // namespace bnnopt::exploration
