#include "bnnopt/analysis/blocks.hpp"

#include "bnnopt/ir/topology.hpp"

namespace bnnopt {

bool averages_all(const Node& node) {
  const auto* pool = node.as<Pool>();
  return pool != nullptr && pool->reduction == Reduction::average && node.shape.pixels() == 1;
}

std::vector<Block> blocks_before(const Graph& graph, NodeId exit) {
  const std::vector<NodeId> cuts = cut_points(graph, exit);
  const std::vector<bool> needed = upstream_of(graph, {exit});
  std::vector<Block> blocks;
  for (std::size_t cut = 1; cut < cuts.size(); ++cut) {
    const NodeId from = cuts[cut - 1];
    const NodeId to = cuts[cut];
    bool has_weights = false;
    for (NodeId id = from + 1; id <= to; ++id)
      has_weights |= needed[id] && graph[id].weights() != nullptr;
    const bool is_tail =
        graph[to].as<BatchNorm>() != nullptr || graph[to].as<Activation>() != nullptr;
    if (has_weights) {
      blocks.push_back({from, to});
    } else if (is_tail && !blocks.empty() && blocks.back().output == from) {
      blocks.back().output = to;
    }
  }
  return blocks;
}

}  // namespace bnnopt
