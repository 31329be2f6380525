#include "bnnopt/ir/ops/add.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

Shape Add::output_shape(std::span<const Shape> inputs) {
  if (inputs.size() != 2) throw Error(fmt::format("it takes two inputs, not {}", inputs.size()));
  if (inputs[0] != inputs[1]) {
    throw Error(fmt::format("its inputs have different shapes, {} and {}", to_string(inputs[0]),
                            to_string(inputs[1])));
  }
  return inputs[0];
}

void Add::forward(const KernelCall& call) {
  std::ranges::transform(call.inputs[0]->data, call.inputs[1]->data, call.output.data.begin(),
                         std::plus{});
}

}  // namespace bnnopt
