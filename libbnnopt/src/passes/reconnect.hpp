#pragma once

#include "bnnopt/passes/prune.hpp"

namespace bnnopt {

/// Where `masks` would leave an exit no path from the image, this spares the weights of one: at
/// most one per layer, out of those that `before` keeps.
void reconnect_exits(const Graph& graph, const Masks& before, Masks& masks);

}  // namespace bnnopt
