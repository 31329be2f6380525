#pragma once

#include <cstdint>

#include "bnnopt/base/random.hpp"

namespace bnnopt {

/// Names one dropout mask. A mask bit is a pure function of this key and the unit's number, so
/// batch size, thread count and the number of hardware engines cannot change a result.
struct MaskKey {
  Seed seed = 0;
  /// `Dropout::layer`, below 65,536.
  std::uint32_t layer = 0;
  std::uint32_t image = 0;
  /// Below 65,536.
  std::uint32_t sample = 0;
};

/// One call of the generator gives each of this many consecutive units a 16-bit draw.
inline constexpr std::uint32_t units_per_mask_block = 4;

/// The draws of block `block`: low and high half of the first word, then of the second.
constexpr RandomWords mask_block(const MaskKey& key, std::uint32_t block) {
  return threefry({key.seed, key.layer << 16U | key.sample}, {key.image, block});
}

/// A unit is dropped if its draw is below this.
constexpr std::uint32_t drop_threshold(double rate) {
  return static_cast<std::uint32_t>(rate * 65536);
}

constexpr bool is_kept(const MaskKey& key, std::uint32_t unit, std::uint32_t threshold) {
  const std::uint32_t word = mask_block(key, unit / units_per_mask_block)[unit / 2 % 2];
  return (word >> (unit % 2 * 16) & 0xFFFFU) >= threshold;
}

}  // namespace bnnopt
