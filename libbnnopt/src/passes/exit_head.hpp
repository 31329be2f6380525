#pragma once

#include "bnnopt/ir/graph.hpp"

namespace bnnopt {

/// An early exit for the value `point` of `graph`'s backbone, as a network of its own with random
/// weights. `width` is `ExitOptions::width`.
[[nodiscard]] Graph exit_head(const Graph& graph, NodeId point, double width);

}  // namespace bnnopt
