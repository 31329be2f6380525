#pragma once

#include <cstdint>

#include "bnnopt/ir/ops/activation.hpp"
#include "train/kernels/element.hpp"

namespace bnnopt::onednn {

/// Whether the derivative needs the function's input. That of a monotonic one follows from its
/// output, which the next layer keeps anyway.
constexpr bool derives_from_input(Function function) {
  return function == Function::hard_swish || function == Function::silu ||
         function == Function::gelu || function == Function::gelu_tanh;
}

struct ElementwiseKernels {
  void (*from_floats)(const float* source, void* target, std::int64_t count);
  void (*to_floats)(const void* source, float* target, std::int64_t count);
  void (*add)(const void* left, const void* right, void* sum, std::int64_t count);
  /// Multiplies by `factors`, which repeat with `period`.
  void (*multiply)(const void* source, const float* factors, std::int64_t period, void* target,
                   std::int64_t count);
  void (*activate)(const Activation& op, const void* x, void* y, std::int64_t count);
  /// `kept` is the function's output or its input, as `derives_from_input` says.
  void (*activate_backward)(const Activation& op, const void* kept, const void* dy, void* dx,
                            std::int64_t count);
};

[[nodiscard]] ElementwiseKernels elementwise_kernels(Element element);

}  // namespace bnnopt::onednn
