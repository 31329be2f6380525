#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "bnnopt/base/fixed_type.hpp"
#include "bnnopt/ir/exit_policy.hpp"
#include "bnnopt/ir/graph.hpp"

/// A network in fixed point, as `quantize` makes it. Each layer computes its result exactly and
/// then converts it, once, to its own type. So an unsigned type is also a ReLU.
namespace bnnopt::fixed {

/// A number that a layer multiplies by.
struct Factor {
  FixedType type;
  std::int32_t code = 0;

  [[nodiscard]] double value() const { return type.decode(code); }
};

/// A non-zero weight, and the place in the window that it multiplies.
struct Weight {
  int row = 0;
  int column = 0;
  int channel = 0;
  std::int32_t code = 0;
};

/// A convolution of any grouping, a dense layer or a batch norm.
struct Linear {
  Window window;
  FixedType weight_type;
  /// Holds every partial sum, in any order and for any input.
  FixedType accumulator;
  std::vector<std::vector<Weight>> filters;
  /// One code of `accumulator` per filter.
  std::vector<std::int64_t> biases;
};

struct Pooling {
  Pool pool;
  /// For an average: holds every sum, and the codes of 1 / divisor by the number of taps that lie
  /// inside the image.
  FixedType accumulator;
  FixedType reciprocal_type;
  std::vector<std::int32_t> reciprocals;
};

/// Multiplies negative values by `slope`.
struct Rectifier {
  Factor slope;
};

/// Any function, as a table with one code of the layer's type per code of `index`, lowest first.
struct Lookup {
  FixedType index;
  std::vector<std::int32_t> table;
};

/// The hardware can be given another rate at run time, so it works out the gain for itself.
struct Mask {
  static constexpr double max_rate = 0.999;
  /// It fills the wide port of a DSP slice.
  static constexpr FixedType gain_type{.bits = 26, .integer_bits = 10, .is_signed = false};

  Dropout dropout;

  /// One over the keep rate, rounded down, for a `drop_threshold`.
  [[nodiscard]] static Factor gain(std::uint32_t threshold) {
    return {gain_type, static_cast<std::int32_t>((std::int64_t{1} << 32) / (65536 - threshold))};
  }
};

/// A `Concat` has two inputs here.
using Op = std::variant<Input, Linear, Pooling, Rectifier, Lookup, Add, Concat, Flatten, Mask>;

struct Layer {
  std::string name;
  Op op;
  /// Positions in `Network::layers`.
  std::vector<int> inputs;
  Shape shape;
  FixedType type;
  /// Whether results above 6 become 6, as in ReLU6.
  bool capped = false;
  /// Whether it runs once per Monte Carlo pass and not once per image.
  bool stochastic = false;

  /// The op if it is a `T`, or null.
  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&op);
  }
  /// That of a `Linear` or a `Pooling`, or null.
  [[nodiscard]] const Window* window() const {
    if (const auto* linear = as<Linear>()) return &linear->window;
    if (const auto* pooling = as<Pooling>()) return &pooling->pool.window;
    return nullptr;
  }
};

struct Network {
  /// The `Input` comes first, and each layer after its inputs.
  std::vector<Layer> layers;
  /// The logits of each exit.
  std::vector<int> outputs;
  ExitPolicy exit_policy;

  [[nodiscard]] int size() const { return static_cast<int>(layers.size()); }
  [[nodiscard]] int exits() const { return static_cast<int>(outputs.size()); }
  [[nodiscard]] int classes() const { return layers[outputs.front()].shape.channels; }
  [[nodiscard]] const Layer& input() const { return layers.front(); }
  [[nodiscard]] const Layer& source(const Layer& layer, int input = 0) const {
    return layers[layer.inputs[input]];
  }
};

}  // namespace bnnopt::fixed
