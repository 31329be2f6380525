#include "bnnopt/analysis/split.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bnnopt/base/error.hpp"
#include "bnnopt/ir/topology.hpp"

namespace bnnopt {

Split split_at_dropout(const Graph& graph) {
  std::vector<NodeId> dropouts;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const auto* dropout = graph[id].as<Dropout>();
    if (dropout != nullptr && dropout->rate > 0) dropouts.push_back(id);
  }
  Split split{.stochastic = downstream_of(graph, dropouts)};
  const auto is_stochastic = [&](NodeId id) -> bool { return split.stochastic[id]; };
  const auto readers = readers_of(graph);
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!is_stochastic(id) && std::ranges::any_of(readers[id], is_stochastic))
      split.boundary.push_back(id);
  }
  return split;
}

int passes_for(const Graph& graph, int samples) {
  if (samples < 1 || samples > max_samples) {
    throw Error(fmt::format("samples is {}; use 1 to {}", samples, max_samples));
  }
  return (samples + graph.exits() - 1) / graph.exits();
}

}  // namespace bnnopt
