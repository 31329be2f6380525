#include "train/kernels/image_pairs.hpp"

#include <algorithm>

#include "common/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/kernels/image_pairs.cpp"
#include <hwy/foreach_target.h>

#include "common/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bnnopt::onednn::HWY_NAMESPACE {
namespace {

using Words = hn::Vec<decltype(words)>;

// A vector of channels, with the first image in the low half of each word and the second in the
// high.
HWY_INLINE Words load_pair(const Bf16* pixel, const std::int64_t* image_offsets) {
  const auto widened = [&](int image) HWY_ATTR {
    return hn::PromoteTo(words, hn::LoadU(halves, pixel + image_offsets[image]));
  };
  return hn::Or(widened(0), hn::ShiftLeft<16>(widened(1)));
}

// Dealing a square's elements into even and odd ones, once for each bit of its size, transposes it.
template <int Size>
HWY_INLINE void transpose(Words (&rows)[Size]) {
  if constexpr (Size > 1) {
#pragma GCC unroll 4
    for (int bit = 1; bit < Size; bit *= 2) {
      Words dealt[Size];
#pragma GCC unroll 8
      for (int row = 0; row < Size; row += 2) {
        dealt[row / 2] = ConcatEven(words, rows[row + 1], rows[row]);
        dealt[(Size + row) / 2] = ConcatOdd(words, rows[row + 1], rows[row]);
      }
#pragma GCC unroll 16
      for (int row = 0; row < Size; ++row) rows[row] = dealt[row];
    }
  }
}

void images_last(const ImagePairs& values, const void* source, void* target) {
  const std::int64_t pairs = std::ssize(values.image_offsets) / 2;
  const std::int64_t* image_offsets = values.image_offsets.data();
  const int channels = values.channels;
  // The source was last used in the forward pass, and the CPU does not foresee these strides.
  const std::int64_t ahead =
      values.pixel_offsets[std::min<std::size_t>(2, values.pixel_offsets.size() - 1)];
  auto* out = static_cast<std::uint32_t*>(target);
  for (const std::int64_t offset : values.pixel_offsets) {
    for (std::int64_t pair = 0; pair < pairs; pair += lanes) {
      for (int channel = 0; channel < channels; channel += lanes) {
        Words rows[lanes];
#pragma GCC unroll 16
        for (int row = 0; row < lanes; ++row) {
          const Bf16* pixel = static_cast<const Bf16*>(source) + offset + channel;
          rows[row] = load_pair(pixel, image_offsets + 2 * (pair + row));
          __builtin_prefetch(pixel + ahead + image_offsets[2 * (pair + row)]);
          __builtin_prefetch(pixel + ahead + image_offsets[2 * (pair + row) + 1]);
        }
        transpose(rows);
#pragma GCC unroll 16
        for (int row = 0; row < lanes; ++row) {
          if (channel + row < channels)
            hn::StoreU(rows[row], words, out + (channel + row) * pairs + pair);
        }
      }
    }
    out += channels * pairs;
  }
}

void channel_blocks(const ImagePairs& values, int block, const void* source, void* target) {
  const std::int64_t pairs = std::ssize(values.image_offsets) / 2;
  const std::int64_t block_size = std::ssize(values.pixel_offsets) * pairs * block;
  const std::int64_t* image_offsets = values.image_offsets.data();
  const int channels = values.channels;
  auto* pixel_out = static_cast<std::uint32_t*>(target);
  for (const std::int64_t offset : values.pixel_offsets) {
    for (int channel = 0; channel < channels; channel += lanes) {
      const Bf16* pixel = static_cast<const Bf16*>(source) + offset + channel;
      std::uint32_t* out = pixel_out + channel / block * block_size + channel % block;
      for (std::int64_t pair = 0; pair < pairs; ++pair)
        hn::StoreU(load_pair(pixel, image_offsets + 2 * pair), words, out + pair * block);
    }
    pixel_out += pairs * block;
  }
}

ImagePairKernels table() { return {images_last, channel_blocks}; }

}  // namespace
}  // namespace bnnopt::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnnopt::onednn {

ImagePairKernels image_pair_kernels() { return BNNOPT_WIDEST(table)(); }

}  // namespace bnnopt::onednn
#endif
