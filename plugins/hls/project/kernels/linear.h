// Convolutions, dense layers and batch norms, as a static schedule of their non-zero weights.
#pragma once

#include "sweep.h"

namespace bnn {

// What one multiplier does in one step.
struct Tap {
  short weight;
  // The operand: its word, counted from the window's corner, and its place in the lane's bank.
  int offset;
  unsigned char slot;
  // Where that is in the window, to tell the image from its padding.
  short row;
  short column;
};

// Each lane is one multiplier with its own copy of one bank of the line buffer, so all lanes can
// read at once. The lanes of a group work on one filter, and the groups on one output word.
template <class C>
void linear(Stream<typename C::input_t, C::input_pack>& input,
            Stream<typename C::output_t, C::pack>& output, samples_t samples) {
  typedef typename C::input_t input_t;
  typedef typename C::weight_t weight_t;
  typedef typename C::sum_t sum_t;
  constexpr int slots = C::input_pack / C::banks;
#pragma HLS ARRAY_PARTITION variable = C::taps type = complete dim = 2
#pragma HLS ARRAY_PARTITION variable = C::biases type = complete dim = 2

  Memories<Word<input_t, slots>, C::lanes, C::buffer_words, C::buffer_in_block_ram> buffer;
  Sweep<C> sweep;
  Counter<C::steps> step;
  Counter<C::output_channels / C::pack> word;
  sum_t sums[C::pack];
#pragma HLS ARRAY_PARTITION variable = sums type = complete
  for (int group = 0; group < C::pack; ++group) {
#pragma HLS UNROLL
    sums[group] = 0;
  }

  while (!sweep.is_done()) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = buffer.words type = inter dependent = false
#pragma HLS DEPENDENCE variable = buffer.words type = intra dependent = false
    Word<input_t, C::input_pack> loaded;
    if (sweep.can_load() && input.read_nb(loaded)) {
      Word<input_t, slots> banks[C::banks];
#pragma HLS ARRAY_PARTITION variable = banks type = complete
      for (int bank = 0; bank < C::banks; ++bank) {
        for (int slot = 0; slot < slots; ++slot)
          banks[bank].values[slot] = loaded.values[slot * C::banks + bank];
      }
      for (int lane = 0; lane < C::lanes; ++lane)
        buffer.words[lane][sweep.load_address()] = banks[C::bank_of[lane]];
      sweep.count_load(samples);
    }

    if (sweep.can_compute()) {
      bool has_row[C::window_height];
      bool has_column[C::window_width];
      sum_t products[C::pack];
#pragma HLS ARRAY_PARTITION variable = has_row type = complete
#pragma HLS ARRAY_PARTITION variable = has_column type = complete
#pragma HLS ARRAY_PARTITION variable = products type = complete
      for (int row = 0; row < C::window_height; ++row) has_row[row] = sweep.has_row(row);
      for (int x = 0; x < C::window_width; ++x) has_column[x] = sweep.has_column(x);
      for (int group = 0; group < C::pack; ++group) products[group] = 0;

      for (int lane = 0; lane < C::lanes; ++lane) {
        const Tap& tap = C::taps[step.value()][lane];
        input_t value = 0;
        if (has_row[tap.row] && has_column[tap.column])
          value = buffer.words[lane][sweep.address(tap.offset)].values[tap.slot];
        const sum_t product = value * from_code<weight_t>(tap.weight);
#pragma HLS BIND_OP variable = product op = mul impl = dsp
        products[C::group_of[lane]] += product;
      }
      // Only this addition lies between one cycle and the next.
      for (int group = 0; group < C::pack; ++group) sums[group] += products[group];

      if (C::ends_word[step.value()]) {
        Word<typename C::output_t, C::pack> result;
        for (int group = 0; group < C::pack; ++group) {
          const sum_t total = sums[group] + from_code<sum_t>(C::biases[word.value()][group]);
          result.values[group] = to_output<C>(total);
          sums[group] = 0;
        }
        output.write(result);
        word.next();
      }
      if (step.next()) sweep.next_pixel(samples);
    }
    sweep.tick();
  }
}

}  // namespace bnn
