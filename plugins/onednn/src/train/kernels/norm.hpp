#pragma once

#include <cstdint>

#include "train/kernels/element.hpp"

namespace bnnopt::onednn {

/// A batch of values, seen as rows of whole pixels. Every `float*` of batch norm's kernels has one
/// entry for each element of a row, so that even a few channels fill the vectors.
struct Rows {
  std::int64_t count = 0;
  int length = 0;
};

/// x * factor + offset.
struct RowAffine {
  const float* factor = nullptr;
  const float* offset = nullptr;
};

/// The gradient that arrives at a batch norm, through the ReLU behind it if there is one.
struct NormGradient {
  const void* dy = nullptr;
  /// A second part to add to `dy`, or null.
  const void* more_dy = nullptr;
  /// The ReLU's output, or null if there is none or `recomputed` gives it.
  const void* y = nullptr;
  /// If set, the ReLU's input as a function of x, which spares reading `y`.
  RowAffine recomputed;
};

struct NormKernels {
  /// Adds x - pivot to `sums` and its square to `squares`.
  void (*moments)(Rows rows, const void* x, const float* pivot, float* sums, float* squares);
  /// y = affine(x) + residual, rectified if `relu`. `residual` may be null.
  void (*forward)(Rows rows, const void* x, RowAffine affine, const void* residual, bool relu,
                  void* y);
  /// Adds the gradient g to `sums` and g * (x - mean) to `products`. Writes g unless it is null.
  void (*gradient_sums)(Rows rows, const void* x, NormGradient gradient, const float* mean,
                        float* sums, float* products, void* g);
  /// dx = g * factor + correction(x).
  void (*backward)(Rows rows, const void* x, NormGradient gradient, const float* factor,
                   RowAffine correction, void* dx);
};

[[nodiscard]] NormKernels norm_kernels(Element element);

}  // namespace bnnopt::onednn
