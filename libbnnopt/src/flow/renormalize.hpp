#pragma once

#include "bnnopt/data/images.hpp"
#include "bnnopt/ir/graph.hpp"

namespace bnnopt {

/// The same function in a form that one learning rate suits, whoever trained or exported it. Each
/// convolution is followed by a batch norm, and all their filters have weights of one size. A new
/// batch norm takes its statistics from the first few of `sample`.
[[nodiscard]] Graph renormalize(Graph graph, const Images& sample);

}  // namespace bnnopt
