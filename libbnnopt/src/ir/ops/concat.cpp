#include "bnnopt/ir/ops/concat.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

Shape Concat::output_shape(std::span<const Shape> inputs) {
  if (inputs.size() < 2) throw Error("it takes at least two inputs");
  Shape shape = inputs.front();
  for (const Shape& input : inputs.subspan(1)) {
    if (input.height != shape.height || input.width != shape.width) {
      throw Error(fmt::format("its inputs differ in height or width: {} and {}",
                              to_string(inputs.front()), to_string(input)));
    }
    if (__builtin_add_overflow(shape.channels, input.channels, &shape.channels)) {
      throw Error("it has too many channels");
    }
  }
  return shape;
}

void Concat::forward(const KernelCall& call) {
  auto target = call.output.data.begin();
  for (std::int64_t pixel = 0; target != call.output.data.end(); ++pixel) {
    for (const Values* input : call.inputs) {
      target =
          std::copy_n(&input->data[pixel * input->shape.channels], input->shape.channels, target);
    }
  }
}

}  // namespace bnnopt
