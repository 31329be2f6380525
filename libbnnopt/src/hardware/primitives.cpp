#include "hardware/primitives.hpp"

#include <algorithm>

#include "hardware/divide_up.hpp"

namespace bnnopt {

namespace {

// The words that one LUT delays a bit by.
constexpr int shift_register_words = 32;

// The shapes of a BRAM18 run from 512 x 36 to 16,384 x 1.
Resources block_rams(std::int64_t words, int bits) {
  std::int64_t least = words * bits;
  for (int depth = 512; const int width : {36, 18, 9, 4, 2, 1}) {
    least = std::min(least, divide_up(words, depth) * divide_up(bits, width));
    depth *= 2;
  }
  return {.bram18 = least};
}

// About a device's own proportions.
bool is_cheaper(const Resources& blocks, const Resources& luts) {
  return luts.lut > 120 * blocks.bram18;
}

}  // namespace

Resources primitive::logic(std::int64_t bits) { return {.lut = bits, .ff = bits}; }

Resources primitive::conversion(int bits) { return {.lut = bits + 1}; }

// One LUT chooses among four. Yosys builds wider ones less tightly.
Resources primitive::multiplexer(std::int64_t inputs, int bits) {
  return {.lut = bits * (inputs <= 4 ? divide_up(inputs - 1, 3) : inputs / 2)};
}

// A slice multiplies 27 by 18 bits, and each further part of an operand loses one to its sign.
Resources primitive::dsp_multiplier(int bits, int other_bits) {
  const auto slices = [](int wide, int narrow) {
    return divide_up(wide - 1, 26) * divide_up(narrow - 1, 17);
  };
  return {.dsp = std::min(slices(bits, other_bits), slices(other_bits, bits))};
}

// A tree of adders, with a row for each bit of the first.
Resources primitive::lut_multiplier(int bits, int other_bits) {
  return {.lut = 5 * bits * (other_bits + 2) / 4};
}

// Eight LUTs hold 64 x 7 bits, or 32 x 14.
Resources primitive::ram(std::int64_t words, int bits, bool in_block_ram) {
  if (in_block_ram) return block_rams(words, bits);
  const std::int64_t rows = divide_up(words, 64);
  return Resources{.lut = rows * 8 * divide_up(bits, words <= 32 ? 14 : 7), .ff = bits} +
         multiplexer(rows, bits);
}

Resources primitive::rom(std::int64_t words, int bits, bool in_block_ram) {
  if (words == 1) return {};
  if (in_block_ram) return block_rams(words, bits);
  // A short table has few distinct columns, and a slice joins four LUTs at no cost.
  const int columns = words < 6 ? std::min(bits, (1 << words) - 2) : bits;
  return Resources{.lut = columns * divide_up(words, 64), .ff = columns} +
         multiplexer(divide_up(words, 256), columns);
}

// Its output has no register. With block RAM, a new word can go round the memory.
Resources primitive::fifo(int depth, int bits, Storage storage) {
  const Resources pointers{.lut = 5 * bits_for(depth), .ff = 2 * bits_for(depth) + 2};
  return pointers + (storage == Storage::block_ram ? block_rams(depth, bits) + logic(bits)
                                                   : Resources{.lut = ram(depth, bits, false).lut});
}

bool uses_block_ram(std::int64_t words, int bits) {
  return is_cheaper(block_rams(words, bits), primitive::ram(words, bits, false));
}

Storage Stream::storage() const {
  if (depth <= shift_register_words) return Storage::shift_register;
  return is_cheaper(primitive::fifo(depth, bits(), Storage::block_ram),
                    primitive::ram(depth, bits(), false))
             ? Storage::block_ram
             : Storage::lut_ram;
}

}  // namespace bnnopt
