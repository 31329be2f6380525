#pragma once

#include <memory>

#include "bnnopt/learn/evaluator.hpp"

namespace bnnopt::onednn {

/// An `EvaluatorFactory`. Throws `Error` if bf16 is asked for on a CPU without it.
[[nodiscard]] std::unique_ptr<Evaluator> make_evaluator(const Graph& graph,
                                                        const EvaluatorOptions& options);

}  // namespace bnnopt::onednn
