#pragma once

#include <memory>

#include "bnnopt/learn/trainer.hpp"

namespace bnnopt::onednn {

/// A `TrainerFactory`.
[[nodiscard]] std::unique_ptr<Trainer> make_trainer(const Graph& graph,
                                                    const TrainerOptions& options);

}  // namespace bnnopt::onednn
