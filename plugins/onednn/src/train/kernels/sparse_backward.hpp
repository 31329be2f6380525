#pragma once

#include <cstdint>
#include <vector>

namespace bnnopt::onednn {

/// The backward pass of a convolution whose output goes through a max-pool, for one image. Only
/// the pool's winners have a gradient, so only their patches of the input take part.
struct SparseBackward {
  int filters = 0;
  /// A patch is `rows` runs of `run` floats, `row_step` apart in the padded input.
  int rows = 0;
  int run = 0;
  std::int64_t row_step = 0;
  /// For each output pixel of the convolution, where its patch starts in the padded input.
  std::vector<std::int64_t> patch_starts;

  /// `weights` and both gradients of the parameters lie as the graph stores them. All gradients
  /// are added to. Those of the bias and the input may be null.
  struct Arrays {
    const float* padded_x;
    const float* weights;
    const float* pooled_dy;
    const std::int32_t* winners;
    std::int64_t pooled_size;
    float* weight_gradient;
    float* bias_gradient;
    float* padded_dx;
  };
};

using SparseBackwardKernel = void (*)(const SparseBackward& layer,
                                      const SparseBackward::Arrays& arrays);
[[nodiscard]] SparseBackwardKernel sparse_backward_kernel();

}  // namespace bnnopt::onednn
