#include <cstdlib>

#include "bnnopt/plugin/descriptor.hpp"

namespace {

// The usual trainer, but for a network whose second layer is narrow.
void register_crashing(bnnopt::Registry& registry) {
  registry.trainers.add("crashing", [usual = registry.trainers.get()](const bnnopt::Graph& graph,
                                                                      const auto& options) {
    if (graph[1].shape.channels < 10) std::abort();
    return usual(graph, options);
  });
}

}  // namespace

BNNOPT_PLUGIN("crashing", register_crashing)
