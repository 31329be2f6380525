#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "common/dispatch.hpp"
#include "infer/shuffle.hpp"
#include "infer/steps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "infer/pool.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bnnopt::onednn::infer::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// `weights` has the reciprocal of each output pixel's divisor, for an average.
template <bool IsMax>
HWY_INLINE void pool_pixels(const Window window, const float* weights, const Value& input,
                            const Value& output) {
  const hn::CappedTag<float, max_lanes> d;
  const int lanes = hn::Lanes(d);
  const Shape shape = input.shape;
  const Shape pooled = output.shape;
  const std::int64_t row = std::int64_t{shape.width} * shape.channels;
  const float* image = input.data;
  float* to = output.data;
  for (int item = 0; item < output.items; ++item, image += shape.size()) {
    for (int y = 0; y < pooled.height; ++y) {
      const int top = std::max(window.y.source(y, 0), 0);
      const int rows = std::min(window.y.source(y, window.y.size), shape.height) - top;
      for (int x = 0; x < pooled.width; ++x, to += shape.channels) {
        const int left = std::max(window.x.source(x, 0), 0);
        const int columns = std::min(window.x.source(x, window.x.size), shape.width) - left;
        for (int channel = 0; channel < shape.channels; channel += lanes) {
          const float* from = image + top * row + left * shape.channels + channel;
          auto result = hn::Set(d, IsMax ? std::numeric_limits<float>::lowest() : 0.0F);
          for (int down = 0; down < rows; ++down, from += row) {
            for (int across = 0; across < columns; ++across) {
              const auto term = hn::LoadU(d, from + across * shape.channels);
              result = IsMax ? hn::Max(result, term) : hn::Add(result, term);
            }
          }
          if (!IsMax) result = hn::Mul(result, hn::Set(d, weights[y * pooled.width + x]));
          hn::StoreU(result, d, to + channel);
        }
      }
    }
  }
}

void pool_channels_last(const Pool& op, const float* weights, const Value& input,
                        const Value& output) {
  if (op.reduction == Reduction::max) {
    pool_pixels<true>(op.window, weights, input, output);
  } else {
    pool_pixels<false>(op.window, weights, input, output);
  }
}

}  // namespace
}  // namespace bnnopt::onednn::infer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnnopt::onednn::infer {

namespace {

// For each output pixel, `copies` times what an average multiplies its sum by.
std::vector<float> average_weights(const Pool& op, const Value& input, const Value& output,
                                   int copies) {
  std::vector<float> weights;
  if (op.reduction == Reduction::max) return weights;
  for (int y = 0; y < output.shape.height; ++y) {
    for (int x = 0; x < output.shape.width; ++x)
      weights.insert(weights.end(), copies, 1 / static_cast<float>(op.divisor(input.shape, y, x)));
  }
  return weights;
}

// Pools the middle axis of [outer][length][inner] to `pooled` positions.
Shuffle pool_axis(const WindowAxis& axis, int outer, int length, int pooled, std::int64_t inner) {
  return {outer * inner * pooled, axis.size, [&](std::int64_t at, int tap) -> std::int64_t {
            const int source = axis.source(static_cast<int>(at / inner % pooled), tap);
            if (source < 0 || source >= length) return -1;
            return (at / inner / pooled * length + source) * inner + at % inner;
          }};
}

Step pool_planes(const Pool& op, const Value& input, const Value& output, Workspace& workspace) {
  // So few channels at a time that what lies between the two axes stays in the nearest cache.
  constexpr int block = 4;
  const Shape from = input.shape;
  const Shape to = output.shape;
  const std::int64_t row = std::int64_t{from.width} * input.items;
  const std::int64_t stride = round_up(to.height * row, max_lanes) + max_lanes;
  workspace.reserve(block * stride * sizeof(float));
  return [&input, &output, &workspace, stride,
          reduce = op.reduction == Reduction::max ? &Shuffle::maximum : &Shuffle::sum,
          down = pool_axis(op.window.y, 1, from.height, to.height, row),
          across = pool_axis(op.window.x, to.height, from.width, to.width, input.items),
          weights = average_weights(op, input, output, input.items)] {
    const Planes between{workspace.scratch, stride};
    for (int first = 0; first < input.shape.channels; first += block) {
      const int count = std::min(int{block}, input.shape.channels - first);
      const Planes result = planes_of(output).from(first);
      (down.*reduce)(planes_of(input).from(first), between, count);
      (across.*reduce)(between, result, count);
      for (int channel = 0; channel < count; ++channel) {
        float* plane = result.from(channel).first;
        std::transform(weights.begin(), weights.end(), plane, plane, std::multiplies{});
      }
    }
  };
}

}  // namespace

Step pool_step(const Pool& op, const Value& input, const Value& output, Workspace& workspace) {
  if (input.in_planes()) return pool_planes(op, input, output, workspace);
  return [&input, &output, op, pool = BNNOPT_WIDEST(pool_channels_last),
          weights = average_weights(op, input, output, 1)] {
    pool(op, weights.data(), input, output);
  };
}

}  // namespace bnnopt::onednn::infer
#endif
