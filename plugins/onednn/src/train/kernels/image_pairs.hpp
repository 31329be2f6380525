#pragma once

#include <cstdint>
#include <vector>

namespace bnnopt::onednn {

/// Copies of bf16 values in which neighbouring images lie in pairs, as the CPU's bf16 dot product
/// wants the axis that it sums over.
struct ImagePairs {
  /// The number of images must be a multiple of this.
  static constexpr int image_step = 32;

  int channels = 0;
  /// In the source, an image's pixel starts at the sum of their offsets.
  std::vector<std::int64_t> image_offsets;
  std::vector<std::int64_t> pixel_offsets;
};

struct ImagePairKernels {
  /// Writes [pixels, channels, images].
  void (*images_last)(const ImagePairs& values, const void* source, void* target);
  /// Writes [channels / block, pixels, images / 2, block, 2]. `block` is a multiple of 16, and what
  /// fills the last one is arbitrary: it feeds only outputs that are never stored.
  void (*channel_blocks)(const ImagePairs& values, int block, const void* source, void* target);
};

[[nodiscard]] ImagePairKernels image_pair_kernels();

}  // namespace bnnopt::onednn
