#include "bnnopt/ir/op_rules.hpp"

#include <fmt/format.h>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

Shape only_input(std::span<const Shape> inputs) {
  if (inputs.size() != 1) throw Error(fmt::format("it takes one input, not {}", inputs.size()));
  return inputs.front();
}

}  // namespace bnnopt
