#include "train/kernels/quad_gradient.hpp"

#include <algorithm>
#include <array>

#include "common/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/kernels/quad_gradient.cpp"
#include <hwy/foreach_target.h>

#include "common/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bnnopt::onednn::HWY_NAMESPACE {
namespace {

// Enough running sums to hide the latency of a multiply-add, and a divisor of any 3x3 filter.
constexpr int group = 9;

void make_quads(const QuadGradient& layer, const float* x, float* quads) {
  const std::int64_t right = layer.step_right;
  const std::int64_t down = layer.step_down;
  for (std::int64_t i = 0; i < layer.padded_size - down - right; i += lanes) {
    hn::StoreInterleaved4(load(x + i), load(x + i + right), load(x + i + down),
                          load(x + i + down + right), floats, quads + 4 * i);
  }
}

// For each pooled pixel, the gradient of a vector of filters and the shuffle that picks their
// winners. Returns the sum of the gradients.
Floats make_choices(const QuadGradient& layer, const QuadGradient::Arrays& arrays, int first_filter,
                    float* choices) {
  const auto exists = hn::FirstN(floats, std::min(lanes, layer.filters - first_filter));
  const auto width = hn::Set(ints, layer.width);
  Floats total = splat(0);
  std::int64_t at = first_filter;
  for (const auto& pixel : layer.pooled_pixels) {
    const auto offset =
        hn::Sub(hn::LoadU(ints, arrays.winners + at), hn::Set(ints, pixel.first_pixel));
    const auto has_winner = hn::Not(hn::RebindMask(floats, hn::Lt(offset, hn::Zero(ints))));
    const Floats slope =
        hn::IfThenElseZero(hn::And(exists, has_winner), load(arrays.pooled_dy + at));
    const auto corner = hn::IfThenElse(hn::Lt(offset, width), offset,
                                       hn::Add(hn::Sub(offset, width), hn::Set(ints, 2)));
    const auto bytes = hn::Mul(hn::And(corner, hn::Set(ints, 3)), hn::Set(ints, 0x04040404));
    store(slope, choices);
    store(hn::BitCast(floats, hn::Add(bytes, hn::Set(ints, 0x03020100))), choices + lanes);
    total = hn::Add(total, slope);
    choices += 2 * lanes;
    at += layer.filters;
  }
  return total;
}

void add_taps(const QuadGradient& layer, const float* quads, const float* choices,
              std::int64_t first_tap, float* gradient) {
  const std::int64_t taps =
      std::min<std::int64_t>(group, std::ssize(layer.tap_offsets) - first_tap);
  std::array<const float*, group> sources{};
  Floats sums[group];
  for (int tap = 0; tap < group; ++tap) {
    sources[tap] = quads + 4 * layer.tap_offsets[first_tap + tap % taps];
    sums[tap] = splat(0);
  }
  for (const auto& pixel : layer.pooled_pixels) {
    const Floats slope = load(choices);
    const auto shuffle = hn::BitCast(ints, load(choices + lanes));
#pragma GCC unroll 9
    for (int tap = 0; tap < group; ++tap) {
      const auto quad =
          hn::BitCast(ints, hn::LoadDup128(floats, sources[tap] + 4 * pixel.patch_start));
      sums[tap] =
          hn::MulAdd(hn::BitCast(floats, hn::TableLookupBytes(quad, shuffle)), slope, sums[tap]);
    }
    choices += 2 * lanes;
  }
#pragma GCC unroll 9
  for (int tap = 0; tap < group; ++tap) {
    if (tap >= taps) break;
    float* target = gradient + (first_tap + tap) * layer.filters;
    store(hn::Add(load(target), sums[tap]), target);
  }
}

void quad_gradient(const QuadGradient& layer, const QuadGradient::Arrays& arrays) {
  float* choices = arrays.scratch;
  float* quads = choices + 2 * lanes * std::ssize(layer.pooled_pixels);
  make_quads(layer, arrays.padded_x, quads);
  for (int filter = 0; filter < layer.filters; filter += lanes) {
    const Floats total = make_choices(layer, arrays, filter, choices);
    if (float* bias = arrays.bias_gradient)
      store(hn::Add(load(bias + filter), total), bias + filter);
    for (std::int64_t tap = 0; tap < std::ssize(layer.tap_offsets); tap += group) {
      add_taps(layer, quads, choices, tap, arrays.weight_gradient + filter);
    }
  }
}

QuadGradientKernel kernel() { return lanes >= 4 ? quad_gradient : nullptr; }

}  // namespace
}  // namespace bnnopt::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnnopt::onednn {

QuadGradientKernel quad_gradient_kernel() { return BNNOPT_WIDEST(kernel)(); }

}  // namespace bnnopt::onednn
#endif
