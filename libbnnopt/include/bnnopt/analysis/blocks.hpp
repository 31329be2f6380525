#pragma once

#include <vector>

#include "bnnopt/ir/graph.hpp"

namespace bnnopt {

/// A stretch of a network with one way in and one way out that holds weights: a lone convolution
/// or dense layer, or a residual block, with the batch norm and activation that follow it.
struct Block {
  NodeId input = 0;
  NodeId output = 0;
};

/// Whether `node` is a pool that leaves one mean per channel.
[[nodiscard]] bool averages_all(const Node& node);

/// The blocks from the input to `exit`, in order. Pools, flattens and dropout lie between them.
[[nodiscard]] std::vector<Block> blocks_before(const Graph& graph, NodeId exit);

}  // namespace bnnopt
