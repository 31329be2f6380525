#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bnnopt/base/random.hpp"
#include "bnnopt/base/shape.hpp"

// The vocabulary in which each op of ir/ops/ states its rules:
//
//   kind            its name in files and tables
//   fields          visits each attribute and tensor once, for the model file
//   output_shape    checks the op against its inputs, and throws `Error` if they do not fit
//   channel_rule    what becomes of channels, for scaling and pruning
//   forward         the reference kernel, which defines the op
//   keep_channels   drops channels from its tensors, if it has any
//
// An op with `weights` costs one multiply-accumulate per non-zero weight and output pixel.

namespace bnnopt {

enum class ChannelRule {
  /// Makes new channels from all of its input's.
  produces,
  /// Output channel i comes from channel i of each input.
  preserves,
  /// Lays its inputs' channels end to end.
  concatenates,
  /// Repeats its input's channels once for each pixel.
  flattens,
};

/// The channels that survive at an op's input and output, in ascending order.
struct KeptChannels {
  std::span<const int> input;
  std::span<const int> output;
};

/// A node's value for a batch of images, in the reference interpreter.
struct Values {
  Shape shape;
  int images = 0;
  std::vector<double> data;

  [[nodiscard]] std::int64_t offset(int image, int y, int x) const {
    return ((std::int64_t{image} * shape.height + y) * shape.width + x) * shape.channels;
  }
};

/// Says which pass through a network this is.
struct PassKey {
  Seed seed = 0;
  /// The number of the batch's first image, for dropout masks.
  std::uint32_t first_image = 0;
  std::uint32_t sample = 0;
  /// Whether batch norm uses the batch's own statistics. Dropout is live either way.
  bool training = false;
};

/// The arguments of a reference kernel. `output` comes with its shape and filled with zeros.
struct KernelCall {
  std::span<const Values* const> inputs;
  Values& output;
  PassKey pass;
};

/// The only element of `inputs`. Throws `Error` if there is not exactly one.
[[nodiscard]] Shape only_input(std::span<const Shape> inputs);

}  // namespace bnnopt
