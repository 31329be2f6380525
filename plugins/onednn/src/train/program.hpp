#pragma once

#include <functional>
#include <vector>

#include "bnnopt/learn/trainer.hpp"

#include "common/dnnl.hpp"

namespace bnnopt::onednn {

/// The images that a worker has in hand.
struct Run {
  const Batch* batch = nullptr;
  /// The position of the first in the batch.
  int first = 0;
  int images = 0;
  /// Whether an earlier run of this batch has left gradients to add to.
  bool accumulates = false;
  /// Summed over the worker's runs.
  double loss = 0;
};

using Action = std::function<void(Run&)>;

/// One worker's forward and backward pass, as a flat list of kernel calls on fixed buffers.
struct Program {
  /// All workers must finish a phase before any starts the next.
  std::vector<std::vector<Action>> phases{1};

  dnnl::stream stream;
  Run run;
};

}  // namespace bnnopt::onednn
