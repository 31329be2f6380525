#pragma once

#include <cstdint>

namespace bnnopt::onednn {

/// Floats in the widest vector. Kernels may overrun a row or a value by fewer than this many.
inline constexpr int max_lanes = 16;

template <class Count>
constexpr Count divide_up(Count count, std::int64_t size) {
  return static_cast<Count>((count + size - 1) / size);
}
constexpr std::int64_t round_up(std::int64_t count, std::int64_t size) {
  return divide_up(count, size) * size;
}

}  // namespace bnnopt::onednn
