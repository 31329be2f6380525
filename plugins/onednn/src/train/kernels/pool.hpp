#pragma once

#include <cstdint>
#include <vector>

#include "train/kernels/element.hpp"

namespace bnnopt::onednn {

/// For each pixel on one side of a pool, the pixels on the other side that it is linked to.
struct PixelLinks {
  struct Link {
    int pixel;
    /// One over the average's divisor.
    float weight;
  };
  std::vector<std::vector<Link>> of_pixel;
  /// Pixels of an image on the other side.
  int other_pixels = 0;
  int channels = 0;
  /// See `Team::interleave`.
  int interleave = 1;

  /// Elements from one pixel to the next.
  [[nodiscard]] int step() const { return channels * interleave; }
};

/// What a max-pool notes where no input exceeds its floor, so that no gradient flows.
inline constexpr std::int32_t no_winner = -1;

struct PoolKernels {
  /// The maximum of `floor` and the linked pixels, with the pixel that won for each element.
  /// A floor of 0 is a ReLU at no cost.
  void (*max)(const PixelLinks& inputs, int images, const void* x, float floor, void* y,
              std::int32_t* winners);
  void (*max_backward)(const PixelLinks& outputs, int images, const void* dy,
                       const std::int32_t* winners, void* dx);
  /// The weighted sum of the linked pixels: an average pool, in either direction.
  void (*blend)(const PixelLinks& links, int images, const void* source, void* target);
};

[[nodiscard]] PoolKernels pool_kernels(Element element);

}  // namespace bnnopt::onednn
