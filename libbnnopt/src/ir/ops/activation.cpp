#include "bnnopt/ir/ops/activation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bnnopt/base/error.hpp"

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
  }
  throw InternalError("unknown activation function");
}

Shape Activation::output_shape(std::span<const Shape> inputs) const {
  if (std::isnan(slope) || slope < 0 || slope > 1)
    throw Error(fmt::format("its slope is {}; use 0 to 1", slope));
  return only_input(inputs);
}

void Activation::forward(const KernelCall& call) const {
  std::ranges::transform(call.inputs[0]->data, call.output.data.begin(), *this);
}

}  // namespace bnnopt
