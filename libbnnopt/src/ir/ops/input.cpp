#include "bnnopt/ir/ops/input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

Shape Input::output_shape(std::span<const Shape> inputs) const {
  if (!inputs.empty()) throw Error("it takes no input");
  if (std::min({shape.height, shape.width, shape.channels}) < 1) {
    throw Error(fmt::format("its shape {} is empty", to_string(shape)));
  }
  return shape;
}

// The interpreter fills this value.
void Input::forward(const KernelCall& /*call*/) {}

}  // namespace bnnopt
