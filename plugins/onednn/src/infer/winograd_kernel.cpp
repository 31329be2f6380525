#include "infer/winograd_kernel.hpp"

#include <algorithm>
#include <array>

#include "common/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "infer/winograd_kernel.cpp"
#include <hwy/foreach_target.h>

#include "common/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bnnopt::onednn::infer::HWY_NAMESPACE {
namespace {

using namespace onednn::HWY_NAMESPACE;

// Calls `visit(tile, item, y, x)` with each tile's top left pixel.
template <class Visit>
HWY_INLINE void for_each_tile(const Tiles& tiles, const Visit& visit) {
  const Shape shape = tiles.call.output->shape;
  const int across = divide_up(shape.width, 2);
  const int per_item = across * divide_up(shape.height, 2);
  std::int64_t item = tiles.first / per_item;
  auto y = static_cast<int>(tiles.first % per_item / across * 2);
  auto x = static_cast<int>(tiles.first % across * 2);
  for (std::int64_t tile = 0; tile < tiles.count; ++tile) {
    visit(tile, item, y, x);
    x += 2;
    if (x < shape.width) continue;
    x = 0;
    y += 2;
    if (y < shape.height) continue;
    y = 0;
    ++item;
  }
}

HWY_INLINE void split_line(Floats& a, Floats& b, Floats& c, Floats& d) {
  const Floats second = b;
  a = hn::Sub(a, c);
  d = hn::Sub(second, d);
  b = hn::Add(second, c);
  c = hn::Sub(c, second);
}

void split(const Tiles& tiles, const float* zeros, TileMatrices factors) {
  const Shape shape = tiles.call.input->shape;
  for_each_tile(tiles, [&](std::int64_t tile, std::int64_t item, int top, int left) HWY_ATTR {
    std::array<const float*, winograd_products> pixels{};
    for (int at = 0; at < winograd_products; ++at) {
      const int y = top + at / 4 - tiles.pad_top;
      const int x = left + at % 4 - tiles.pad_left;
      const bool inside = y >= 0 && y < shape.height && x >= 0 && x < shape.width;
      pixels[at] = inside ? tiles.call.input->data +
                                ((item * shape.height + y) * shape.width + x) * shape.channels
                          : zeros;
    }
    for (int channel = 0; channel < shape.channels; channel += lanes) {
      Floats v[winograd_products];
#pragma GCC unroll 16
      for (int at = 0; at < winograd_products; ++at) v[at] = load(pixels[at] + channel);
#pragma GCC unroll 4
      for (int x = 0; x < 4; ++x) split_line(v[x], v[4 + x], v[8 + x], v[12 + x]);
#pragma GCC unroll 4
      for (int row = 0; row < 16; row += 4) split_line(v[row], v[row + 1], v[row + 2], v[row + 3]);
      float* target = factors.data + tile * shape.channels + channel;
#pragma GCC unroll 16
      for (int at = 0; at < winograd_products; ++at) store(v[at], target + at * factors.stride);
    }
  });
}

// Half `half` of what four products in a line give.
HWY_INLINE Floats join_line(int half, Floats a, Floats b, Floats c, Floats d) {
  return half == 0 ? hn::Add(a, hn::Add(b, c)) : hn::Sub(hn::Sub(b, c), d);
}

void join(const Tiles& tiles, TileMatrices products, const float* bias) {
  const Shape shape = tiles.call.output->shape;
  const float* residual = tiles.call.residual != nullptr ? tiles.call.residual->data : nullptr;
  float* output = tiles.call.output->data;
  const Floats slope = splat(tiles.call.rectifier.slope);
  const Floats ceiling = splat(tiles.call.rectifier.ceiling);
  for_each_tile(tiles, [&](std::int64_t tile, std::int64_t item, int top, int left) HWY_ATTR {
    for (int channel = 0; channel < shape.channels; channel += lanes) {
      // The next pixel may be finished already, or hold a residual that is still to be read.
      const auto exists = hn::FirstN(floats, std::min(lanes, shape.channels - channel));
      const auto product = [&](int at) HWY_ATTR {
        return load(products.data + at * products.stride + tile * round_up(shape.channels, lanes) +
                    channel);
      };
#pragma GCC unroll 2
      for (int down = 0; down < 2; ++down) {
        if (top + down == shape.height) break;
        Floats row[4];
#pragma GCC unroll 4
        for (int x = 0; x < 4; ++x)
          row[x] = join_line(down, product(x), product(4 + x), product(8 + x), product(12 + x));
#pragma GCC unroll 2
        for (int right = 0; right < 2; ++right) {
          if (left + right == shape.width) break;
          const std::int64_t at =
              ((item * shape.height + top + down) * shape.width + left + right) * shape.channels +
              channel;
          Floats value =
              hn::Add(join_line(right, row[0], row[1], row[2], row[3]), load(bias + channel));
          if (residual != nullptr)
            value = hn::Add(value, hn::MaskedLoad(exists, floats, residual + at));
          hn::BlendedStore(hn::Min(ceiling, hn::Max(value, hn::Mul(value, slope))), exists, floats,
                           output + at);
        }
      }
    }
  });
}

WinogradKernels table() { return {split, join}; }

}  // namespace
}  // namespace bnnopt::onednn::infer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnnopt::onednn::infer {

WinogradKernels winograd_kernels() { return BNNOPT_WIDEST(table)(); }

}  // namespace bnnopt::onednn::infer
#endif
