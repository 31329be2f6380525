#include "bnnopt/ir/ops/flatten.hpp"

namespace bnnopt {

Shape Flatten::output_shape(std::span<const Shape> inputs) {
  return {.channels = static_cast<int>(only_input(inputs).size())};
}

void Flatten::forward(const KernelCall& call) { call.output.data = call.inputs[0]->data; }

}  // namespace bnnopt
