#pragma once

#include <array>
#include <span>
#include <string_view>

#include "bnnopt/ir/op_rules.hpp"

namespace bnnopt {

enum class Function {
  relu,
  relu6,
  leaky_relu,
  sigmoid,
  tanh,
  /// x above 0, and slope * (exp(x) - 1) below.
  elu,
  /// `selu_gain` times an `elu` with the slope `selu_slope`.
  selu,
  /// slope * x + 1/2, clipped to [0, 1].
  hard_sigmoid,
  /// x times a `hard_sigmoid` with the slope 1/6.
  hard_swish,
  /// x * sigmoid(x).
  silu,
  /// x times the standard normal distribution function of x.
  gelu,
  /// The usual approximation: x * (1 + tanh(sqrt(2 / pi) * (x + `gelu_cubic` * x^3))) / 2.
  gelu_tanh,
};
constexpr std::array<std::string_view, 12> names_of(Function) {
  return {"relu", "relu6",        "leaky-relu", "sigmoid", "tanh", "elu",
          "selu", "hard-sigmoid", "hard-swish", "silu",    "gelu", "gelu-tanh"};
}

inline constexpr double selu_gain = 1.0507009873554805;
inline constexpr double selu_slope = 1.6732632423543772;
inline constexpr double gelu_cubic = 0.044715;

/// A function of each element on its own.
struct Activation {
  static constexpr std::string_view kind = "activation";

  Function function = Function::relu;
  /// `leaky_relu` multiplies negative values by it, and `elu` and `hard_sigmoid` use it as they
  /// say. It is in [0, 1], but that of `elu` may be larger.
  double slope = 0.01;

  double operator()(double x) const;
  /// What its layers are called: "relu" for all three ReLUs, and else its function's name.
  [[nodiscard]] std::string_view family() const;
  [[nodiscard]] bool has_valid_slope() const;

  static void fields(auto& self, auto&& visit) {
    visit("function", self.function);
    visit("slope", self.slope);
  }
  [[nodiscard]] static ChannelRule channel_rule() { return ChannelRule::preserves; }
  [[nodiscard]] Shape output_shape(std::span<const Shape> inputs) const;
  void forward(const KernelCall& call) const;
  bool operator==(const Activation&) const = default;
};

}  // namespace bnnopt
