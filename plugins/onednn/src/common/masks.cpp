#include "common/masks.hpp"

#include <algorithm>
#include <array>

#include "common/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/masks.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bnnopt::onednn::HWY_NAMESPACE {
namespace {

// Plain loops of a fixed length, which the compiler turns into this target's vector code, so that
// the generator is written once.
HWY_FLATTEN void draw_mask(const Dropout& op, const MaskKey& key, std::int64_t units,
                           float* factors) {
  constexpr std::uint32_t blocks = 32;
  constexpr std::int64_t batch = blocks * units_per_mask_block;
  const std::uint32_t threshold = drop_threshold(op.rate);
  const auto gain = static_cast<float>(op.gain());
  for (std::int64_t first = 0; first < units; first += batch) {
    std::array<float, batch> drawn;
    for (std::uint32_t block = 0; block < blocks; ++block) {
      const RandomWords words = mask_block(key, first / units_per_mask_block + block);
      for (std::size_t unit = 0; unit < units_per_mask_block; ++unit) {
        drawn[block * std::size_t{units_per_mask_block} + unit] =
            mask_factor(words, unit, threshold, gain);
      }
    }
    std::copy_n(drawn.begin(), std::min(batch, units - first), factors + first);
  }
}

}  // namespace
}  // namespace bnnopt::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnnopt::onednn {

MaskKernel mask_kernel() { return BNNOPT_WIDEST(draw_mask); }

}  // namespace bnnopt::onednn
#endif
