#pragma once

#include <vector>

#include "bnnopt/ir/graph.hpp"

namespace bnnopt {

/// A value of the backbone that an early exit can read. The backbone is what the last exit needs.
struct ExitPoint {
  NodeId value = 0;
  /// Whether a stage ends here: the feature map has just been pooled or is about to shrink, and
  /// convolutions follow. The papers put their exits at these.
  bool ends_stage = false;
};

/// One ahead of each block but the first, in order.
[[nodiscard]] std::vector<ExitPoint> exit_points(const Graph& graph);

/// The papers' number of exits: one for each stage.
[[nodiscard]] int count_stages(const Graph& graph);

/// What `value` holds, before any dropout or flattening.
[[nodiscard]] NodeId plain_value(const Graph& graph, NodeId value);

/// The last value that lies on every path to the last exit and that `exit` also needs.
[[nodiscard]] NodeId branch_point(const Graph& graph, NodeId exit);

}  // namespace bnnopt
