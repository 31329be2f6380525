#pragma once

#include <vector>

#include "bnnopt/ir/graph.hpp"

namespace bnnopt {

/// Puts an edited graph back in order: drops nodes that no exit needs, sorts the rest so that all
/// that one exit needs precedes what only later exits need, infers shapes and verifies the result.
[[nodiscard]] Graph tidy(Graph graph);

/// For each node, those that read it, in ascending order. One that reads it twice is there twice.
[[nodiscard]] std::vector<std::vector<NodeId>> readers_of(const Graph& graph);

/// Marks `nodes` and all that depends on them.
[[nodiscard]] std::vector<bool> downstream_of(const Graph& graph, const std::vector<NodeId>& nodes);

/// Marks `nodes` and all that they depend on.
[[nodiscard]] std::vector<bool> upstream_of(const Graph& graph, const std::vector<NodeId>& nodes);

/// The nodes that lie on every path from the input to `node`, in order and with both ends.
[[nodiscard]] std::vector<NodeId> cut_points(const Graph& graph, NodeId node);

}  // namespace bnnopt
