#pragma once

#include <cstdint>

#include "bnnopt/hardware/plan.hpp"

// First-order costs of the parts that stages are built from. bench/hardware/primitives.cpp holds
// them against the reports of vendor tools.
namespace bnnopt::primitive {

/// Pipeline depths, in cycles. A linear layer's adders come on top.
inline constexpr int multiplier_depth = 2;
inline constexpr int tile_pool_depth = 2;
inline constexpr int window_pool_depth = 4;
inline constexpr int linear_depth = 6;

/// Adders, comparators or 3:1 multiplexers, with a LUT and a register for each bit.
[[nodiscard]] Resources logic(std::int64_t bits);
/// Rounding and saturation.
[[nodiscard]] Resources conversion(int bits);
[[nodiscard]] Resources multiplexer(std::int64_t inputs, int bits);

/// The widths include the signs.
[[nodiscard]] Resources dsp_multiplier(int bits, int other_bits);
[[nodiscard]] Resources lut_multiplier(int bits, int other_bits);

/// With one write port and one read port.
[[nodiscard]] Resources ram(std::int64_t words, int bits, bool in_block_ram);
[[nodiscard]] Resources rom(std::int64_t words, int bits, bool in_block_ram);
[[nodiscard]] Resources fifo(int depth, int bits, Storage storage);

}  // namespace bnnopt::primitive
