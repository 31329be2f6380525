#include "bnnopt/analysis/exit_points.hpp"

#include <algorithm>

#include "bnnopt/analysis/blocks.hpp"
#include "bnnopt/ir/topology.hpp"

namespace bnnopt {

std::vector<ExitPoint> exit_points(const Graph& graph) {
  const std::vector<Block> blocks = blocks_before(graph, graph.outputs.back());
  const auto pixels = [&](NodeId id) { return graph[id].shape.pixels(); };
  std::vector<ExitPoint> points;
  for (std::size_t index = 1; index < blocks.size(); ++index) {
    const auto [input, output] = blocks[index];
    const NodeId value = plain_value(graph, input);
    const bool changes_size =
        pixels(value) < pixels(blocks[index - 1].output) || pixels(output) < pixels(value);
    // A classifier reads a vector, and a convolution a map.
    points.push_back({value, changes_size && pixels(input) > 1});
  }
  return points;
}

int count_stages(const Graph& graph) {
  return 1 + static_cast<int>(std::ranges::count_if(exit_points(graph), &ExitPoint::ends_stage));
}

NodeId plain_value(const Graph& graph, NodeId value) {
  while (graph[value].as<Dropout>() != nullptr || graph[value].as<Flatten>() != nullptr)
    value = graph[value].inputs[0];
  return value;
}

NodeId branch_point(const Graph& graph, NodeId exit) {
  const std::vector<bool> needed = upstream_of(graph, {exit});
  NodeId point = 0;
  for (const NodeId cut : cut_points(graph, graph.outputs.back())) {
    if (needed[cut]) point = cut;
  }
  return plain_value(graph, point);
}

}  // namespace bnnopt
