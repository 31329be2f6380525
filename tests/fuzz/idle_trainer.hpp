#pragma once

#include "bnnopt/learn/trainer.hpp"

namespace bnnopt::fuzz {

/// It counts its steps and learns nothing, so that `fit` runs in microseconds and without oneDNN.
[[nodiscard]] std::unique_ptr<Trainer> make_idle_trainer(const Graph& graph,
                                                         const TrainerOptions& options);

}  // namespace bnnopt::fuzz
