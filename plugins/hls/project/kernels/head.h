// From logits to the result: each sample's softmax, their mean at the exit that answers, and its
// entropy.
#pragma once

#include "../accelerator.h"
#include "common.h"

namespace bnn {

// With 16 fraction bits.
typedef ap_uint<17> probability_t;
// How far a logit lies below the largest.
typedef ap_ufixed<16, 4, AP_RND, AP_SAT> distance_t;

// exp(-d) for the code of a distance, from one table for each of its bytes.
template <class H>
probability_t exp_of_minus(ap_uint<16> code) {
#pragma HLS INLINE
  const probability_t high = H::exp_high[code.to_int() >> 8];
  const probability_t low = H::exp_low[code.to_int() & 255];
  return (high * low + 32768) >> 16;
}

// Takes a positive number with 16 fraction bits, and gives its logarithm with 12.
template <class H>
ap_int<18> log_of(ap_uint<32> code) {
#pragma HLS INLINE
  int power = 0;
  for (int bit = 1; bit < 32; ++bit) {
#pragma HLS UNROLL
    if ((code.to_uint() >> bit & 1) != 0) power = bit;
  }
  const unsigned mantissa = code.to_uint() << (31 - power) & 0x7FFFFFFFU;
  return H::log_power[power] + H::log_mantissa[(mantissa + (1U << 20)) >> 21] - H::log_power[16];
}

// Computed as exp(x - max - ln(sum)), which needs no divider.
template <class H, class T>
void softmax(Stream<T, 1>& input, Stream<probability_t, 1>& output, samples_t samples) {
  Rounds<H> rounds;
  do {
    T logits[H::classes];
    T largest = 0;
    for (int c = 0; c < H::classes; ++c) {
#pragma HLS PIPELINE II = 1 style = flp
      const T logit = input.read().values[0];
      logits[c] = logit;
      if (c == 0 || logit > largest) largest = logit;
    }

    ap_uint<16> distances[H::classes];
    ap_uint<32> total = 0;
    for (int c = 0; c < H::classes; ++c) {
#pragma HLS PIPELINE II = 1
      const distance_t distance = largest - logits[c];
      const ap_uint<16> code = distance.range().to_uint();
      distances[c] = code;
      total += exp_of_minus<H>(code);
    }

    const int log_total = log_of<H>(total).to_int();
    for (int c = 0; c < H::classes; ++c) {
#pragma HLS PIPELINE II = 1 style = flp
      const int code = distances[c].to_int() + log_total;
      Word<probability_t, 1> word;
      word.values[0] = exp_of_minus<H>(code > 65535 ? 65535 : code);
      output.write(word);
    }
  } while (!rounds.next(samples));
}

// Long division, for a quotient that is known to be a probability.
inline probability_t divide(ap_uint<35> dividend, ap_uint<18> divisor) {
#pragma HLS INLINE
  ap_uint<19> rest = dividend >> 17;
  probability_t quotient = 0;
  for (int bit = 16; bit >= 0; --bit) {
#pragma HLS UNROLL
    const int digit = static_cast<int>(dividend.to_uint64() >> bit & 1);
    quotient = quotient.to_int() << 1 | divide_step(rest, digit, divisor);
  }
  return quotient;
}

inline ResultBeat result_beat(ap_uint<32> data, bool is_last) {
#pragma HLS INLINE
  ResultBeat beat;
  beat.data = data;
  beat.keep = 15;
  beat.strb = 15;
  beat.last = is_last;
  return beat;
}

// The first exit at which some class's mean is above the threshold, or else the last. `largest` has
// each exit's largest sum.
template <class H>
int answering_exit(const ap_uint<34> (&largest)[H::exits], ap_uint<17> passes, unsigned setting) {
#pragma HLS INLINE
  const unsigned threshold = setting == 0 ? +H::exit_threshold : setting - 65536;
  const ap_uint<33> bar = ap_uint<16>(threshold & 65535) * passes;
  int answer = H::exits - 1;
  for (int exit = H::exits - 2; exit >= 0; --exit) {
#pragma HLS UNROLL
    if (threshold < 65536 && largest[exit] > bar * (H::ensembles ? exit + 1 : 1)) answer = exit;
  }
  return answer;
}

// `inputs` are the exits of engine 0, then those of engine 1, and so on.
template <class H, class... Inputs>
void mean(samples_t samples, unsigned exit_threshold, hls::stream<ResultBeat>& port,
          Inputs&... inputs) {
  static_assert(sizeof...(Inputs) <= max_partition, "there are too many engines and exits");
  // Under the ensemble rule, an exit's sums include those of the exits before it.
  ap_uint<34> sums[H::exits][H::classes];
#pragma HLS ARRAY_PARTITION variable = sums type = complete dim = 1
  ap_uint<34> largest[H::exits];
#pragma HLS ARRAY_PARTITION variable = largest type = complete
  ap_uint<17> passes = 0;
  Rounds<H> rounds;
  do {
    // In the last round, some engines may run a pass that is not wanted.
    bool is_wanted[H::engines];
#pragma HLS ARRAY_PARTITION variable = is_wanted type = complete
    for (int engine = 0; engine < H::engines; ++engine) {
#pragma HLS UNROLL
      is_wanted[engine] = engine == 0 || rounds.is_wanted(engine * H::exits, samples);
      if (is_wanted[engine]) passes = passes.to_int() + 1;
    }
    for (int c = 0; c < H::classes; ++c) {
#pragma HLS PIPELINE II = 1
      const probability_t values[] = {inputs.read().values[0]...};
#pragma HLS ARRAY_PARTITION variable = values type = complete
      ap_uint<34> gain = 0;
      for (int exit = 0; exit < H::exits; ++exit) {
        if (!H::ensembles) gain = 0;
        for (int engine = 0; engine < H::engines; ++engine) {
          if (is_wanted[engine]) gain += values[engine * H::exits + exit];
        }
        ap_uint<34> sum = gain;
        if (rounds.first_sample() > 0) sum += sums[exit][c];
        sums[exit][c] = sum;
        if (c == 0 || sum > largest[exit]) largest[exit] = sum;
      }
    }
  } while (!rounds.next(samples));

  const int answer = answering_exit<H>(largest, passes, exit_threshold);
  const ap_uint<18> count = passes.to_int() * (H::ensembles ? answer + 1 : 1);
  ap_int<36> entropy = 2048;
  for (int c = 0; c < H::classes; ++c) {
#pragma HLS PIPELINE II = 1
    const probability_t probability = divide(sums[answer][c] + (count >> 1), count);
    port.write(result_beat(probability, false));
    entropy -= probability * log_of<H>(probability);
  }
  port.write(result_beat(entropy >> 12, H::exits == 1));
  if (H::exits > 1) port.write(result_beat(answer, true));
}

}  // namespace bnn
