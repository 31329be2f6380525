#include <algorithm>
#include <array>

#include "bnnopt/base/mask.hpp"
#include "common/dispatch.hpp"
#include "common/masks.hpp"
#include "infer/steps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "infer/dropout.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bnnopt::onednn::infer::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int block_units = units_per_mask_block;

// Multiplies each of `rows` rows of `units` elements by `factors`.
void scale_rows(const float* from, const float* factors, std::int64_t rows, std::int64_t units,
                float* to) {
  const hn::CappedTag<float, max_lanes> d;
  for (std::int64_t row = 0; row < rows; ++row, from += units, to += units) {
    for (std::int64_t at = 0; at < units; at += hn::Lanes(d))
      hn::StoreU(hn::Mul(hn::LoadU(d, from + at), hn::Load(d, factors + at)), d, to + at);
  }
}

// Each lane of a vector draws for another item. The last items go first, because their vectors
// spill into the next pixel's first.
HWY_FLATTEN void drop_planes(const Dropout& op, const Draw& draw, const Value& input,
                             const Value& output, float* HWY_RESTRICT factors) {
  const hn::CappedTag<float, max_lanes> d;
  const std::int64_t units = op.units(input.shape);
  const std::uint32_t threshold = drop_threshold(op.rate);
  const auto gain = static_cast<float>(op.gain());
  const std::int64_t items = input.items;
  const std::int64_t plane = input.channel_stride();
  const std::int64_t span = input.shape.size() / units * items;
  const int channels = input.shape.channels;
  const float* from = input.data;
  float* to = output.data;
  for (int first = (input.items - 1) / max_lanes * max_lanes; first >= 0; first -= max_lanes) {
    const MaskKey shared = draw.key(op.layer, 0);
    std::array<std::uint32_t, max_lanes> images{};
    std::array<std::uint32_t, max_lanes> samples{};
    for (int lane = 0; lane < max_lanes; ++lane) {
      images[lane] = draw.key(op.layer, first + lane).image;
      samples[lane] = draw.key(op.layer, first + lane).sample;
    }
    const int count = std::min(max_lanes, input.items - first);
    std::int64_t pixel = 0;
    int channel = 0;
    for (std::int64_t unit = 0; unit < units; ++unit) {
      if (unit % block_units == 0) {
        const auto block = static_cast<std::uint32_t>(unit / block_units);
        for (int lane = 0; lane < max_lanes; ++lane) {
          const RandomWords words =
              mask_block({shared.seed, shared.layer, images[lane], samples[lane]}, block);
          for (int at = 0; at < block_units; ++at)
            factors[at * max_lanes + lane] = mask_factor(words, at, threshold, gain);
        }
      }
      const std::int64_t start = channel * plane + pixel * items + first;
      for (std::int64_t at = start; at < start + span; at += items) {
        for (int lane = 0; lane < count; lane += hn::Lanes(d)) {
          const auto factor = hn::Load(d, factors + unit % block_units * max_lanes + lane);
          hn::StoreU(hn::Mul(hn::LoadU(d, from + at + lane), factor), d, to + at + lane);
        }
      }
      if (++channel == channels) {
        channel = 0;
        ++pixel;
      }
    }
  }
}

}  // namespace
}  // namespace bnnopt::onednn::infer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnnopt::onednn::infer {

Step dropout_step(const Dropout& op, const Value& input, const Value& output,
                  Workspace& workspace) {
  if (op.rate == 0) return [&] { std::copy_n(input.data, input.size(), output.data); };
  if (input.in_planes()) {
    workspace.reserve(sizeof(float) * max_lanes * units_per_mask_block);
    return [&input, &output, &workspace, op, drop = BNNOPT_WIDEST(drop_planes)] {
      drop(op, workspace.draw, input, output, workspace.scratch);
    };
  }
  const std::int64_t units = op.units(input.shape);
  workspace.reserve(units * sizeof(float));
  return [&input, &output, &workspace, op, units, draw_mask = mask_kernel(),
          scale = BNNOPT_WIDEST(scale_rows)] {
    auto* factors = workspace.scratch;
    const std::int64_t size = input.shape.size();
    for (int item = 0; item < input.items; ++item) {
      draw_mask(op, workspace.draw.key(op.layer, item), units, factors);
      scale(input.data + item * size, factors, size / units, units, output.data + item * size);
    }
  };
}

}  // namespace bnnopt::onednn::infer
#endif
