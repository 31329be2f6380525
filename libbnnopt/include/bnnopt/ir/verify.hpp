#pragma once

#include <cstdint>

#include "bnnopt/ir/model.hpp"

namespace bnnopt {

/// No value or weight tensor of a network may have more elements.
inline constexpr std::int64_t max_tensor_size = std::int64_t{1} << 28;

/// Throws an `Error` that names the first fault: in the order of the nodes, their names, shapes
/// and attributes, weights that are not finite, or the exits.
void verify(const Graph& graph);

/// Also checks preprocessing, class names, temperature and exit policy.
void verify(const Model& model);

}  // namespace bnnopt
