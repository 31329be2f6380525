#pragma once

#include <cstdint>
#include <span>

#include "bnnopt/learn/trainer.hpp"

namespace bnnopt::onednn {

/// One step of an `UpdateRule`.
struct UpdateStep {
  UpdateRule rule;
  double learning_rate = 0;
  /// Counted from 1.
  std::int64_t number = 1;
};

/// A trainable tensor and its optimizer state, all in one layout.
struct UpdateArrays {
  float* values;
  float* velocity;
  float* mean_square;
  /// 0 for a pruned weight. Null if none is.
  const std::uint8_t* mask;
  /// Each worker's share, to be summed in this order.
  std::span<float* const> gradients;
};

/// Updates elements `begin` to `end`. Each is a multiple of `max_lanes` or the array's size.
using UpdateKernel = void (*)(const UpdateStep& step, UpdateArrays arrays, std::int64_t begin,
                              std::int64_t end);
[[nodiscard]] UpdateKernel update_kernel();

}  // namespace bnnopt::onednn
