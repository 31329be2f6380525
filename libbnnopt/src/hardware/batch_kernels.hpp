#pragma once

#include <cstdint>
#include <span>

// The emulator's vector code. It holds fixed-point numbers in doubles, which is exact because no
// sum or product needs more than 48 bits, and runs a batch of images side by side, so that a sparse
// layer vectorises as well as a dense one.
namespace bnnopt::batch {

inline constexpr int images = 8;

/// One element of a value, in each image of the batch.
struct alignas(sizeof(double) * images) Element {
  double of[images];
};

/// Rounding to multiples of `step`, a power of two, and saturation.
struct Conversion {
  double step;
  double lowest;
  double highest;
};

struct Term {
  std::int64_t offset;
  double weight;
};

struct Filter {
  double bias;
  std::span<const Term> terms;
};

void convert(std::span<Element> values, const Conversion& conversion);

/// output[pixel, filter] = convert(bias + the sum of weight * input[origins[pixel] + offset]).
void apply_filters(const Element* input, std::span<const std::int64_t> origins,
                   std::span<const Filter> filters, const Conversion& conversion, Element* output);

}  // namespace bnnopt::batch
