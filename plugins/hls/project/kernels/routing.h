// Stages that move values and change none.
#pragma once

#include "../accelerator.h"
#include "common.h"

namespace bnn {

template <class C>
void receive(hls::stream<ImageBeat>& port, Stream<typename C::output_t, C::pack>& output) {
  for (int count = 0; count < C::words; ++count) {
#pragma HLS PIPELINE II = 1 style = flp
    const ImageBeat beat = port.read();
    Word<typename C::output_t, C::pack> word;
    for (int i = 0; i < C::pack; ++i)
      word.values[i] =
          from_code<typename C::output_t>(beat.data.range(16 * i + 15, 16 * i).to_int());
    output.write(word);
  }
}

template <class C, class... Outputs>
void fork(samples_t samples, Stream<typename C::output_t, C::pack>& input, Outputs&... outputs) {
  Words<C> words;
  do {
#pragma HLS PIPELINE II = 1 style = flp
    const Word<typename C::output_t, C::pack> word = input.read();
    // C++14's way to write to each of them.
    const bool written[] = {(outputs.write(word), true)...};
    static_cast<void>(written);
  } while (!words.next(samples));
}

// Passes a deterministic value on as it arrives, and again from memory in each further round.
template <class C>
void cache(Stream<typename C::output_t, C::pack>& input,
           Stream<typename C::output_t, C::pack>& output, samples_t samples) {
  typedef Word<typename C::output_t, C::pack> CachedWord;
  BNN_MEMORY CachedWord memory[C::words];
#pragma HLS AGGREGATE variable = memory compact = bit
  bind_memory<C::cache_in_block_ram>(memory);
  for (int i = 0; i < C::words; ++i) {
#pragma HLS PIPELINE II = 1 style = flp
    const CachedWord word = input.read();
    memory[i] = word;
    output.write(word);
  }
  Rounds<C> rounds;
  while (!rounds.next(samples)) {
    for (int i = 0; i < C::words; ++i) {
#pragma HLS PIPELINE II = 1 style = flp
      output.write(memory[i]);
    }
  }
}

}  // namespace bnn
