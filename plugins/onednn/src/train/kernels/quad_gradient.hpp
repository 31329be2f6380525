#pragma once

#include <cstdint>
#include <vector>

#include "train/kernels/element.hpp"

namespace bnnopt::onednn {

/// The weight gradient of a convolution whose output goes through a 2x2 max-pool, for one image,
/// with a quarter of a dense one's multiplications. Each value of the input is laid beside the
/// three that the pool's other pixels see in its place. That quad fills a 128-bit lane, from which
/// each filter picks its winner's value with one shuffle.
struct QuadGradient {
  int filters = 0;
  /// In the padded input: its size, and the steps to the next output pixel across and down.
  std::int64_t padded_size = 0;
  std::int64_t step_right = 0;
  std::int64_t step_down = 0;
  /// For each weight of a filter, its offset from the start of a patch.
  std::vector<std::int64_t> tap_offsets;

  struct PooledPixel {
    /// The convolution's output pixel at the top left of the pool's window, and its patch's start.
    std::int32_t first_pixel;
    std::int64_t patch_start;
  };
  std::vector<PooledPixel> pooled_pixels;
  /// Of the convolution's output.
  int width = 0;

  struct Arrays {
    const float* padded_x;
    const float* pooled_dy;
    const std::int32_t* winners;
    /// As [taps, channels, filters]. Both are added to, and the bias's may be null.
    float* weight_gradient;
    float* bias_gradient;
    /// Room for `scratch_size()` floats.
    float* scratch;
  };

  [[nodiscard]] std::int64_t scratch_size() const {
    return 4 * (padded_size + max_lanes) + 2 * max_lanes * std::ssize(pooled_pixels);
  }
};

using QuadGradientKernel = void (*)(const QuadGradient& layer, const QuadGradient::Arrays& arrays);
/// Null on a CPU without vectors.
[[nodiscard]] QuadGradientKernel quad_gradient_kernel();

}  // namespace bnnopt::onednn
