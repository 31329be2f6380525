// Convolutions, dense layers and batch norms, as a static schedule of their non-zero weights.
#pragma once

#include "sweep.h"

namespace bnn {

// What one multiplier does in one step. An entry of `C::taps` holds these from its lowest bit up.
template <class C>
struct Tap {
  explicit Tap(unsigned long long fields) {
#pragma HLS INLINE
    const int sign = 1 << (C::weight_t::width - 1);
    weight = (take(fields, C::weight_t::width) ^ sign) - sign;
    offset = take(fields, C::offset_bits);
    slot = take(fields, C::slot_bits);
    row = take(fields, C::row_bits);
    column = take(fields, C::column_bits);
  }

  static int take(unsigned long long& fields, int bits) {
#pragma HLS INLINE
    const int field = static_cast<int>(fields & ((1ULL << bits) - 1));
    fields >>= bits;
    return field;
  }

  int weight;
  // The operand: its word, counted from the window's corner, and its place in the lane's bank.
  int offset;
  int slot;
  // Where that is in the window, to tell the image from its padding.
  int row;
  int column;
};

// Both codes have at most 16 bits, and the weight has a sign, so the product cannot overflow.
inline int multiply(int value, int weight, bool in_luts) {
#pragma HLS INLINE
  if (in_luts) {
    const int lut_product = value * weight;
#pragma HLS BIND_OP variable = lut_product op = mul impl = fabric
    return lut_product;
  }
  const int dsp_product = value * weight;
#pragma HLS BIND_OP variable = dsp_product op = mul impl = dsp
  return dsp_product;
}

// Each lane is one multiplier with its own copy of one bank of the line buffer, so all lanes can
// read at once. The lanes of a group work on one filter, and the groups on one output word.
// The arithmetic is on integer codes, which simulate several times as fast as ap_fixed.
template <class C>
void linear(Stream<typename C::input_t, C::input_pack>& input,
            Stream<typename C::output_t, C::pack>& output, samples_t samples) {
  typedef typename C::input_t input_t;
  typedef typename C::input_code_t input_code_t;
  typedef typename C::sum_t sum_t;
  typedef ap_int<sum_t::width> sum_code_t;
  static_assert(
      fraction_bits<input_t>() + fraction_bits<typename C::weight_t>() == fraction_bits<sum_t>(),
      "the product of two codes must be a code of the sum");
  static_assert(C::lanes <= max_partition && C::window_height <= max_partition &&
                    C::window_width <= max_partition,
                "there are too many lanes, or the window is too large");
  constexpr int slots = C::input_pack / C::banks;
#pragma HLS ARRAY_RESHAPE variable = C::taps type = complete dim = 2
#pragma HLS ARRAY_PARTITION variable = C::biases type = complete dim = 2
  if (C::taps_in_block_ram) {
#pragma HLS BIND_STORAGE variable = C::taps type = rom_1p impl = bram
  } else {
#pragma HLS BIND_STORAGE variable = C::taps type = rom_1p impl = lutram
  }

  BNN_MEMORY Word<input_code_t, slots> buffer[C::lanes][C::buffer_words];
#pragma HLS ARRAY_PARTITION variable = buffer type = complete dim = 1
#pragma HLS AGGREGATE variable = buffer compact = bit
  bind_memory<C::buffer_in_block_ram>(buffer);
  Sweep<C> sweep;
  Counter<C::steps> step;
  Counter<C::output_channels / C::pack> word;
  sum_code_t sums[C::pack];
#pragma HLS ARRAY_PARTITION variable = sums type = complete
  for (int group = 0; group < C::pack; ++group) {
#pragma HLS UNROLL
    sums[group] = 0;
  }

  while (!sweep.is_done()) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = buffer type = inter dependent = true distance = C::buffer_lag
#pragma HLS DEPENDENCE variable = buffer type = intra dependent = false
    Word<input_t, C::input_pack> loaded;
    if (sweep.can_load() && input.read_nb(loaded)) {
      Word<input_code_t, slots> banks[C::banks];
#pragma HLS ARRAY_PARTITION variable = banks type = complete
      for (int bank = 0; bank < C::banks; ++bank) {
        for (int slot = 0; slot < slots; ++slot)
          banks[bank].values[slot] = loaded.values[slot * C::banks + bank].range().to_int();
      }
      const int address = sweep.load_address();
      for (int lane = 0; lane < C::lanes; ++lane) buffer[lane][address] = banks[C::bank_of[lane]];
      sweep.count_load(samples);
    }

    if (sweep.can_compute()) {
      bool has_row[C::window_height];
      bool has_column[C::window_width];
      sum_code_t products[C::pack];
#pragma HLS ARRAY_PARTITION variable = has_row type = complete
#pragma HLS ARRAY_PARTITION variable = has_column type = complete
#pragma HLS ARRAY_PARTITION variable = products type = complete
      for (int row = 0; row < C::window_height; ++row) has_row[row] = sweep.has_row(row);
      for (int x = 0; x < C::window_width; ++x) has_column[x] = sweep.has_column(x);
      for (int group = 0; group < C::pack; ++group) products[group] = 0;

      const int now = step.value();
      const int corner = sweep.corner();
      for (int lane = 0; lane < C::lanes; ++lane) {
        const Tap<C> tap(C::taps[now][lane]);
        int value = 0;
        if (has_row[tap.row] && has_column[tap.column])
          value = buffer[lane][Sweep<C>::address(corner + tap.offset)].values[tap.slot].to_int();
        products[C::group_of[lane]] += multiply(value, tap.weight, lane >= C::dsp_lanes);
      }
      // Only this addition lies between one cycle and the next.
      for (int group = 0; group < C::pack; ++group) sums[group] += products[group];

      if (C::ends_word[now]) {
        Word<typename C::output_t, C::pack> result;
        for (int group = 0; group < C::pack; ++group) {
          sums[group] += C::biases[word.value()][group];
          result.values[group] = to_output<C>(from_code<sum_t>(sums[group].to_int64()));
          sums[group] = 0;
        }
        output.write(result);
        word.next();
      }
      if (step.next()) sweep.next_pixel(samples);
    } else {
      BNN_IDLE_CYCLE;
    }
    sweep.tick();
  }
}

}  // namespace bnn
