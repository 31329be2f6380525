#pragma once

#include <cstdint>

#include "infer/value.hpp"

namespace bnnopt::onednn::infer {

// Winograd's F(2x2, 3x3) (Lavin and Gray, CVPR 2016): a 2x2 tile of a 3x3 convolution's output
// takes 16 products per channel and filter instead of 36. Larger tiles would save more, but round
// worse.

inline constexpr int winograd_products = 16;

/// Some consecutive tiles of a layer's output, counted row by row and item by item.
struct Tiles {
  LayerCall call;
  int pad_top = 0;
  int pad_left = 0;
  std::int64_t first = 0;
  int count = 0;
};

/// One [tiles, channels] matrix for each product, `stride` floats apart.
struct TileMatrices {
  float* data = nullptr;
  std::int64_t stride = 0;
};

struct WinogradKernels {
  /// `zeros` stands for a pixel of the padding.
  void (*split)(const Tiles& tiles, const float* zeros, TileMatrices factors);
  /// Also adds the bias and the residual, and rectifies. Rows of `products` are whole vectors.
  void (*join)(const Tiles& tiles, TileMatrices products, const float* bias);
};

[[nodiscard]] WinogradKernels winograd_kernels();

}  // namespace bnnopt::onednn::infer
