#include "bnnopt/flow/design.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/ir/topology.hpp"
#include "bnnopt/ir/verify.hpp"
#include "bnnopt/passes/add_exits.hpp"
#include "bnnopt/passes/bayesianize.hpp"
#include "bnnopt/passes/scale.hpp"

namespace bnnopt {

namespace {

// The last dropout of `graph`, if it has any, and how many lie before every exit.
std::optional<BayesianizeOptions> present_dropout(const Graph& graph) {
  int layers = graph.size();
  std::optional<BayesianizeOptions> present;
  for (const NodeId exit : graph.outputs) {
    const std::vector<bool> needed = upstream_of(graph, {exit});
    int count = 0;
    for (NodeId id = 0; id < graph.size(); ++id) {
      const auto* dropout = graph[id].as<Dropout>();
      if (dropout == nullptr || !needed[id]) continue;
      ++count;
      present = {.dropout_rate = dropout->rate, .mask_unit = dropout->unit};
    }
    if (count > 0) layers = std::min(layers, count);
  }
  if (present) present->bayes_layers = layers;
  return present;
}

std::vector<std::string> exit_names(const Graph& graph) {
  std::vector<std::string> names;
  names.reserve(graph.outputs.size());
  for (const NodeId exit : graph.outputs) names.push_back(graph[exit].name);
  return names;
}

}  // namespace

Model reshape(Model network, const Design& design) {
  const auto named = static_cast<int>(design.exit_after.size());
  if (named > 0 && design.exits.value_or(named + 1) != named + 1) {
    throw Error(fmt::format("exits is {}, but exit-after and the last exit make {}; leave one out",
                            design.exits.value_or(0), named + 1));
  }
  if (design.exit_width != 1 && named == 0 && !design.exits)
    throw Error("exit-width is for new exits; give exits or exit-after too");
  Model model = scale(std::move(network), {.width = design.scale, .depth = design.depth});
  if (named == 0 && !design.exits) return model;
  return add_exits(std::move(model),
                   {design.exits.value_or(0), design.exit_after, design.exit_width});
}

Model before_training(Model network, const Design& design) {
  for (Node& node : network.graph.nodes) {
    auto* dropout = node.as<Dropout>();
    if (dropout != nullptr && network.inactive_dropout.contains(node.name))
      dropout->rate = network.inactive_dropout.at(node.name);
  }
  network.inactive_dropout.clear();
  const std::vector<std::string> exits = exit_names(network.graph);
  const auto present = present_dropout(network.graph);
  Model model = with_exit_policy(reshape(std::move(network), design), design.exit_threshold,
                                 design.exit_rule);
  if (present && !design.bayes_layers && !design.mask_unit && exit_names(model.graph) == exits &&
      present_dropout(model.graph)) {
    // A user's dropout need not sit where `bayesianize` would put it.
    for (Node& node : model.graph.nodes) {
      if (auto* dropout = node.as<Dropout>())
        dropout->rate = design.dropout.value_or(dropout->rate);
    }
    verify(model);
    return model;
  }

  const BayesianizeOptions usual = present.value_or(BayesianizeOptions{});
  const int usual_layers = std::min(usual.bayes_layers, count_dropout_sites(model.graph));
  return bayesianize(std::move(model), {.dropout_rate = design.dropout.value_or(usual.dropout_rate),
                                        .bayes_layers = design.bayes_layers.value_or(usual_layers),
                                        .mask_unit = design.mask_unit.value_or(usual.mask_unit)});
}

Model preview(Model network, const Design& design) {
  return prune(before_training(std::move(network), design), {design.prune, design.pruning});
}

Model with_exit_policy(Model model, std::optional<double> threshold, std::optional<ExitRule> rule) {
  ExitPolicy& policy = model.exit_policy;
  policy = {threshold.value_or(policy.threshold), rule.value_or(policy.rule)};
  validate(policy, model.graph.exits());
  return model;
}

}  // namespace bnnopt
