#include "bnnopt/passes/add_exits.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "bnnopt/analysis/exit_points.hpp"
#include "bnnopt/base/error.hpp"
#include "bnnopt/ir/topology.hpp"
#include "passes/exit_head.hpp"
#include "passes/share.hpp"

namespace bnnopt {

namespace {

// A place for an early exit.
struct Place {
  NodeId point = 0;
  // Of the exit that is there already.
  std::optional<NodeId> logits;
  bool ends_stage = false;
};

// The present exits come first.
std::vector<Place> places_in(const Graph& graph) {
  std::vector<Place> places;
  for (const NodeId exit : std::span(graph.outputs).first(graph.exits() - 1))
    places.push_back({branch_point(graph, exit), exit});
  for (const auto [value, ends_stage] : exit_points(graph)) {
    if (std::ranges::count(places, value, &Place::point) == 0) places.push_back({value});
    for (Place& place : places) place.ends_stage |= place.point == value && ends_stage;
  }
  return places;
}

// For each node, the backbone's multiply-accumulates up to it, as if none were pruned.
std::vector<double> work_done(const Graph& graph) {
  const std::vector<bool> in_backbone = upstream_of(graph, {graph.outputs.back()});
  std::vector<double> done(graph.size());
  for (NodeId id = 1; id < graph.size(); ++id) {
    const Tensor* weights = in_backbone[id] ? graph[id].weights() : nullptr;
    const std::int64_t macs = weights != nullptr ? weights->size() * graph[id].shape.pixels() : 0;
    done[id] = done[id - 1] + static_cast<double>(macs);
  }
  return done;
}

// Each is the farthest from those before it, so fewer exits are among more.
std::vector<Place> spread_places(const Graph& graph, int exits) {
  std::vector<Place> open = places_in(graph);
  if (exits < 1 || exits > std::ssize(open) + 1) {
    throw Error(fmt::format("exits is {0}, but the network has room for {1}; use 1 to {1}", exits,
                            open.size() + 1));
  }
  const std::vector<double> done = work_done(graph);
  std::vector<Place> chosen;
  const auto merit = [&](const Place& place) {
    double gap = std::min(done[place.point], done.back() - done[place.point]);
    for (const Place& other : chosen)
      gap = std::min(gap, std::abs(done[place.point] - done[other.point]));
    return std::tuple(place.logits.has_value(), place.ends_stage, gap);
  };
  while (std::ssize(chosen) + 1 < exits) {
    const auto best = std::ranges::max_element(open, {}, merit);
    chosen.push_back(*best);
    open.erase(best);
  }
  return chosen;
}

NodeId point_named(const Graph& graph, const std::string& name) {
  const std::vector<NodeId> cuts = cut_points(graph, graph.outputs.back());
  for (const NodeId cut : cuts) {
    const NodeId value = plain_value(graph, cut);
    if (graph[cut].name == name && value != 0 && cut != cuts.back()) return value;
  }
  std::vector<std::string_view> names;
  for (const ExitPoint& point : exit_points(graph)) names.emplace_back(graph[point.value].name);
  throw Error(fmt::format(
      "exit-after is '{}', which is no inner layer that all of the network's paths go through; "
      "name one such as {}",
      name, fmt::join(names, ", ")));
}

std::vector<Place> named_places(const Graph& graph, const std::vector<std::string>& names) {
  const std::vector<Place> known = places_in(graph);
  std::vector<Place> chosen;
  for (const std::string& name : names) {
    const NodeId point = point_named(graph, name);
    if (std::ranges::count(chosen, point, &Place::point) > 0)
      throw Error(fmt::format("exit-after names the value of '{}' twice; name it once", name));
    const auto place = std::ranges::find(known, point, &Place::point);
    chosen.push_back(place == known.end() ? Place{point} : *place);
  }
  return chosen;
}

// Appends `head`, which reads `point`, and returns its logits.
NodeId attach(Graph& graph, NodeId point, Graph head) {
  std::vector ids{point};
  for (Node& node : std::span(head.nodes).subspan(1)) {
    for (NodeId& input : node.inputs) input = ids[input];
    ids.push_back(graph.add(graph[point].name + "." + node.name, std::move(node.op), node.inputs));
  }
  return ids.back();
}

}  // namespace

Model add_exits(Model model, const ExitOptions& options) {
  require_share("exit-width", options.width);
  Graph& graph = model.graph;
  std::vector<Place> places = options.after.empty() ? spread_places(graph, options.exits)
                                                    : named_places(graph, options.after);
  const auto is_present = [](const Place& place) { return place.logits.has_value(); };
  if (std::ssize(places) + 1 == graph.exits() && std::ranges::all_of(places, is_present))
    return model;

  std::ranges::sort(places, {}, [](const Place& at) { return std::pair(at.point, at.logits); });
  std::vector<NodeId> outputs;
  outputs.reserve(places.size() + 1);
  for (const Place& place : places) {
    outputs.push_back(
        place.logits ? *place.logits
                     : attach(graph, place.point, exit_head(graph, place.point, options.width)));
  }
  outputs.push_back(graph.outputs.back());
  graph = tidy({std::move(graph.nodes), std::move(outputs)});
  model.exit_policy = {};
  return model;
}

}  // namespace bnnopt
