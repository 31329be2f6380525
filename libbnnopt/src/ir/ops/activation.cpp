#include "bnnopt/ir/ops/activation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/names.hpp"

namespace bnnopt {

double Activation::operator()(double x) const {
  switch (function) {
    case Function::relu:
      return std::max(x, 0.0);
    case Function::relu6:
      return std::clamp(x, 0.0, 6.0);
    case Function::leaky_relu:
      return x > 0 ? x : slope * x;
    case Function::sigmoid:
      return 1 / (1 + std::exp(-x));
    case Function::tanh:
      return std::tanh(x);
    case Function::elu:
      return x > 0 ? x : slope * std::expm1(x);
    case Function::selu:
      return selu_gain * Activation{Function::elu, selu_slope}(x);
    case Function::hard_sigmoid:
      return std::clamp(slope * x + 0.5, 0.0, 1.0);
    case Function::hard_swish:
      return x * Activation{Function::hard_sigmoid, 1.0 / 6}(x);
    case Function::silu:
      return x * Activation{Function::sigmoid}(x);
    case Function::gelu:
      return x * std::erfc(-x / std::numbers::sqrt2) / 2;
    case Function::gelu_tanh:
      return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * x * (1 + gelu_cubic * x * x))) /
             2;
  }
  throw InternalError("unknown activation function");
}

std::string_view Activation::family() const {
  return function == Function::relu6 || function == Function::leaky_relu ? "relu"
                                                                         : name_of(function);
}

bool Activation::has_valid_slope() const {
  return std::isfinite(slope) && slope >= 0 && (slope <= 1 || function == Function::elu);
}

Shape Activation::output_shape(std::span<const Shape> inputs) const {
  if (!has_valid_slope()) throw Error(fmt::format("its slope is {}; use 0 to 1", slope));
  return only_input(inputs);
}

void Activation::forward(const KernelCall& call) const {
  std::ranges::transform(call.inputs[0]->data, call.output.data.begin(), *this);
}

}  // namespace bnnopt
