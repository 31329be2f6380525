#pragma once

#include <memory>
#include <vector>

#include "bnnopt/data/images.hpp"
#include "bnnopt/ir/graph.hpp"
#include "bnnopt/learn/evaluator.hpp"

namespace bnnopt {

/// Every node's value in one pass over all of `images`, from the ops' reference kernels in double
/// precision. It is slow, and it defines what backends must compute.
[[nodiscard]] std::vector<Values> interpret(const Graph& graph, const Images& images,
                                            const PassKey& pass);

/// An `EvaluatorFactory` on `interpret`.
[[nodiscard]] std::unique_ptr<Evaluator> make_reference_evaluator(const Graph& graph,
                                                                  const EvaluatorOptions& options);

}  // namespace bnnopt
