#pragma once

#include <array>
#include <span>
#include <string_view>

#include "bnnopt/ir/op_rules.hpp"

namespace bnnopt {

enum class Function { relu, relu6, leaky_relu, sigmoid, tanh };
constexpr std::array<std::string_view, 5> names_of(Function) {
  return {"relu", "relu6", "leaky-relu", "sigmoid", "tanh"};
}

/// A function of each element on its own.
struct Activation {
  static constexpr std::string_view kind = "activation";

  Function function = Function::relu;
  /// What `leaky_relu` multiplies negative values by, in [0, 1].
  double slope = 0.01;

  double operator()(double x) const;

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
