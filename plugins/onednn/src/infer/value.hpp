#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>

#include "bnnopt/base/mask.hpp"
#include "bnnopt/base/shape.hpp"

#include "common/lanes.hpp"

namespace bnnopt::onednn::infer {

enum class Order {
  /// [item][pixel][channel], for oneDNN.
  channels_last,
  /// [channel][pixel][item], so that one weight of a pruned layer multiplies whole vectors.
  planes,
};

/// A node's value for several items. An item is an image or, behind a dropout, one pass over one
/// image; the passes of an image are neighbours.
struct Value {
  Shape shape;
  int items = 1;
  Order order = Order::channels_last;
  /// Set once all steps are known, so a step must not read it before it runs.
  float* data = nullptr;

  [[nodiscard]] bool in_planes() const { return order == Order::planes; }
  [[nodiscard]] std::int64_t item_stride() const { return in_planes() ? 1 : shape.size(); }
  [[nodiscard]] std::int64_t pixel_stride() const { return in_planes() ? items : shape.channels; }
  /// Planes are aligned, and a vector that starts in one never reaches the next.
  [[nodiscard]] std::int64_t channel_stride() const {
    if (!in_planes()) return 1;
    return round_up(shape.pixels() * items + (shape.pixels() > 1 ? max_lanes - 1 : 0), max_lanes);
  }
  /// Floats, with the gaps between planes.
  [[nodiscard]] std::int64_t size() const {
    return in_planes() ? shape.channels * channel_stride() : items * shape.size();
  }
};

/// Which passes over which images are being made.
struct Draw {
  Seed seed = 0;
  std::uint32_t first_image = 0;
  /// Each image's number, less `first_image`.
  std::span<const int> images;
  std::uint32_t first_pass = 0;
  /// Items per image.
  int passes = 1;

  /// Items past the last, which fill up a vector, count as the last image's.
  [[nodiscard]] MaskKey key(int layer, int item) const {
    return {.seed = seed,
            .layer = static_cast<std::uint32_t>(layer),
            .image = first_image + images[std::min<std::size_t>(item / passes, images.size() - 1)],
            .sample = first_pass + item % passes};
  }
};

/// What the steps of one program share.
struct Workspace {
  /// The most threads that a step may use.
  int threads = 1;
  Draw draw;
  /// Holds nothing from one step to the next.
  float* scratch = nullptr;
  std::size_t scratch_bytes = 0;

  /// Asks for `scratch` to be at least this large when the steps run.
  void reserve(std::size_t bytes) { scratch_bytes = std::max(bytes, scratch_bytes); }
};

/// Computes one value. It refers to its values and its workspace, which must outlive it.
using Step = std::function<void()>;

/// min(max(x, slope * x), ceiling): the activations that cost next to nothing inside a layer.
struct Rectifier {
  float slope = 1;
  float ceiling = std::numeric_limits<float>::infinity();
};

/// A convolution or a dense layer with what is fused into it: rectifier(layer(input) + residual).
struct LayerCall {
  const Value* input = nullptr;
  /// May be null. It may share its memory with `output` if that is channels last.
  const Value* residual = nullptr;
  const Value* output = nullptr;
  Rectifier rectifier;
};

}  // namespace bnnopt::onednn::infer
