#include "flow/explore/lineage.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "bnnopt/analysis/blocks.hpp"
#include "bnnopt/analysis/cost.hpp"
#include "bnnopt/analysis/exit_points.hpp"
#include "bnnopt/ir/topology.hpp"
#include "bnnopt/passes/add_exits.hpp"
#include "bnnopt/passes/remove_channels.hpp"
#include "bnnopt/passes/scale.hpp"

namespace bnnopt::exploration {

namespace {

// The merit that a child loses for each halving of its parent's cost, and of its width.
constexpr double loss_per_cost_halving = 0.25;
constexpr double loss_per_width_halving = 0.25;
// And for each exit that it must learn from nothing.
constexpr double loss_per_new_exit = 0.5;
// Regrowth lets a child cost a little more than its parent.
constexpr double most_growth = 1.25;

bool can_become(const Ancestor& parent, const Design& design, double flop) {
  const Design& from = parent.design;
  if (from.scale < design.scale || from.depth != design.depth || from.pruning != design.pruning) {
    return false;
  }
  if (design.pruning == Pruning::uniform) return from.prune <= design.prune;
  const bool regrows = design.pruning == Pruning::cost_aware && design.prune > 0;
  return flop <= parent.flop * (regrows ? most_growth : 1);
}

double dense_flop(const Model& model) {
  return static_cast<double>(cost_of(model.graph).flop_dense);
}

// Left to itself, a parent that has lost channels or blocks might put its exits elsewhere.
Model with_exits_of(Model parent, const Graph& like, double width) {
  Graph& graph = parent.graph;
  const NodeId last = graph.outputs.back();
  std::erase_if(graph.outputs, [&](NodeId exit) {
    const auto other =
        std::ranges::find(like.outputs, graph[exit].name, [&](NodeId id) { return like[id].name; });
    return exit != last && (other == like.outputs.end() || blocks_before(like, *other).size() !=
                                                               blocks_before(graph, exit).size());
  });
  graph = tidy(std::move(graph));
  parent.exit_policy = {};
  if (graph.exits() == like.exits()) return parent;
  ExitOptions exits{.width = width};
  for (const NodeId exit : std::span(like.outputs).first(like.exits() - 1))
    exits.after.push_back(like[branch_point(like, exit)].name);
  return add_exits(std::move(parent), exits);
}

}  // namespace

const Ancestor& choose_parent(std::span<const Ancestor> ancestors, const Design& design,
                              double flop) {
  return *std::ranges::max_element(ancestors, {}, [&](const Ancestor& parent) {
    if (parent.number && !can_become(parent, design, flop)) {
      return -std::numeric_limits<double>::infinity();
    }
    const int new_exits = std::max(design.exits.value_or(1) - parent.design.exits.value_or(1), 0);
    return parent.merit - loss_per_new_exit * new_exits -
           loss_per_cost_halving * std::abs(std::log2(parent.flop / flop)) -
           loss_per_width_halving * std::log2(parent.design.scale / design.scale);
  });
}

Start descend(Model parent, const Model& network, const Design& design) {
  const Model whole = reshape(network, design);
  // No design has more weights than a network that came pruned.
  const double target = std::min((1 - design.prune) * dense_flop(whole),
                                 static_cast<double>(cost_of(whole.graph).flop));
  Start start{with_exits_of(narrow(std::move(parent), whole.graph), whole.graph, design.exit_width),
              design};
  start.design.scale = start.design.depth = 1;
  if (design.pruning == Pruning::uniform) return start;
  if (Model lean = remove_unread_channels(start.model); dense_flop(lean) > target) {
    start.model = std::move(lean);
  }
  start.design.prune = std::max(1 - target / dense_flop(start.model), 0.0);
  return start;
}

}  // namespace bnnopt::exploration
