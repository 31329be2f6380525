// Stages that handle one word per cycle and remember nothing.
#pragma once

#include "common.h"

namespace bnn {

// ReLU, ReLU6 and leaky ReLU, where they could not merge into the layer before.
struct Rectifier {
  template <class C>
  static typename C::output_t of(const typename C::input_t& value, int /*lane*/) {
    if (value.is_neg()) return to_output<C>(value * from_code<typename C::slope_t>(C::slope));
    return to_output<C>(value);
  }
};

// Curves such as sigmoid and tanh. Each lane has a copy of the table, since a RAM has only two
// ports.
struct Lookup {
  template <class C>
  static typename C::output_t of(const typename C::input_t& value, int lane) {
#pragma HLS INLINE
#pragma HLS ARRAY_PARTITION variable = C::table type = complete dim = 1
    const typename C::index_t index = value;
    // Flipping the sign bit puts the lowest value first.
    const int position = index.range().to_int() ^ (1 << (C::index_t::width - 1));
    return from_code<typename C::output_t>(C::table[lane][position]);
  }
};

template <class C>
void activation(Stream<typename C::input_t, C::pack>& input,
                Stream<typename C::output_t, C::pack>& output, samples_t samples) {
  Words<C> words;
  do {
#pragma HLS PIPELINE II = 1 style = flp
    const Word<typename C::input_t, C::pack> word = input.read();
    Word<typename C::output_t, C::pack> result;
    for (int i = 0; i < C::pack; ++i)
      result.values[i] = C::function::template of<C>(word.values[i], i);
    output.write(result);
  } while (!words.next(samples));
}

template <class C>
void add(Stream<typename C::input_t, C::pack>& left, Stream<typename C::second_t, C::pack>& right,
         Stream<typename C::output_t, C::pack>& output, samples_t samples) {
  Words<C> words;
  do {
#pragma HLS PIPELINE II = 1 style = flp
    const Word<typename C::input_t, C::pack> first = left.read();
    const Word<typename C::second_t, C::pack> second = right.read();
    Word<typename C::output_t, C::pack> result;
    for (int i = 0; i < C::pack; ++i)
      result.values[i] = to_output<C>(first.values[i] + second.values[i]);
    output.write(result);
  } while (!words.next(samples));
}

template <class C, class T>
Word<typename C::output_t, C::pack> converted(const Word<T, C::pack>& word) {
#pragma HLS INLINE
  Word<typename C::output_t, C::pack> result;
  for (int i = 0; i < C::pack; ++i) result.values[i] = to_output<C>(word.values[i]);
  return result;
}

template <class C>
void concat(Stream<typename C::input_t, C::pack>& left,
            Stream<typename C::second_t, C::pack>& right,
            Stream<typename C::output_t, C::pack>& output, samples_t samples) {
  Words<C> words;
  Counter<C::output_channels / C::pack> word;
  do {
#pragma HLS PIPELINE II = 1 style = flp
    const bool is_left = word.value() < C::input_channels / C::pack;
    output.write(is_left ? converted<C>(left.read()) : converted<C>(right.read()));
    word.next();
  } while (!words.next(samples));
}

}  // namespace bnn
