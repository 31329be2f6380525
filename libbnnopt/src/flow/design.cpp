#include "bnnopt/flow/design.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/ir/topology.hpp"
#include "bnnopt/ir/verify.hpp"
#include "bnnopt/passes/bayesianize.hpp"
#include "bnnopt/passes/scale.hpp"

namespace bnnopt {

namespace {

// The last dropout of `graph`, if it has any, and how many lie before its last exit.
std::optional<BayesianizeOptions> present_dropout(const Graph& graph) {
  const std::vector<bool> needed = upstream_of(graph, {graph.outputs.back()});
  std::optional<BayesianizeOptions> present;
  int layers = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const auto* dropout = graph[id].as<Dropout>();
    if (dropout == nullptr) continue;
    if (needed[id]) ++layers;
    present = {.dropout_rate = dropout->rate,
               .bayes_layers = std::max(layers, 1),
               .mask_unit = dropout->unit};
  }
  return present;
}

}  // namespace

Model before_training(Model network, const Design& design) {
  const int exits = network.graph.exits();
  if (design.exits.value_or(exits) != exits) {
    throw Error(
        fmt::format("exits is {}, but the network has {}; leave it out, or build a network with "
                    "that many outputs",
                    design.exits.value_or(exits), exits));
  }
  Model model = scale(std::move(network), {.width = design.scale, .depth = design.depth});
  const auto present = present_dropout(model.graph);
  if (present && !design.bayes_layers && !design.mask_unit) {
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

}  // namespace bnnopt
