#pragma once

#include <cstdint>

#include "bnnopt/base/mask.hpp"
#include "bnnopt/ir/ops/dropout.hpp"

namespace bnnopt::onednn {

/// What a unit is multiplied by, given its place in the block that drew `words`.
constexpr float mask_factor(const RandomWords& words, std::size_t unit, std::uint32_t threshold,
                            float gain) {
  return (words[unit / 2] >> (unit % 2 * 16) & 0xFFFFU) >= threshold ? gain : 0;
}

/// Writes what `op` multiplies each of `units` units by under `key`: 0 or its gain.
using MaskKernel = void (*)(const Dropout& op, const MaskKey& key, std::int64_t units,
                            float* factors);
[[nodiscard]] MaskKernel mask_kernel();

}  // namespace bnnopt::onednn
