#pragma once

#include <cstdint>

#include "bnnopt/ir/ops/activation.hpp"
#include "train/kernels/element.hpp"

namespace bnnopt::onednn {

struct ElementwiseKernels {
  void (*from_floats)(const float* source, void* target, std::int64_t count);
  void (*to_floats)(const void* source, float* target, std::int64_t count);
  void (*add)(const void* left, const void* right, void* sum, std::int64_t count);
  /// Multiplies by `factors`, which repeat with `period`.
  void (*multiply)(const void* source, const float* factors, std::int64_t period, void* target,
                   std::int64_t count);
  void (*activate)(const Activation& op, const void* x, void* y, std::int64_t count);
  /// Each function's derivative follows from its output, so its input need not be kept.
  void (*activate_backward)(const Activation& op, const void* y, const void* dy, void* dx,
                            std::int64_t count);
};

[[nodiscard]] ElementwiseKernels elementwise_kernels(Element element);

}  // namespace bnnopt::onednn
