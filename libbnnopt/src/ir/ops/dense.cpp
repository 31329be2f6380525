#include "bnnopt/ir/ops/dense.hpp"

#include <fmt/format.h>

#include <array>

#include "bnnopt/base/error.hpp"
#include "ir/ops/linear.hpp"

namespace bnnopt {

Shape Dense::output_shape(std::span<const Shape> inputs) const {
  const Shape input = only_input(inputs);
  if (input.pixels() != 1) {
    throw Error(
        fmt::format("its input is a feature map of {}; flatten it first", to_string(input)));
  }
  require_weights(weights, bias, std::array{input.channels});
  return {.channels = weights.dim(0)};
}

void Dense::forward(const KernelCall& call) const {
  apply_weights(weights, bias, 0, weights.dim(0), call.inputs[0]->data, call.output.data);
}

void Dense::keep_channels(const KeptChannels& kept) {
  weights = weights.select(1, kept.input).select(0, kept.output);
  bias = bias.select(0, kept.output);
}

}  // namespace bnnopt
