#include "bnnopt/learn/evaluator.hpp"

#include <fmt/format.h>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

void require_shape(const Shape& input, const Shape& images) {
  if (images != input) {
    throw Error(fmt::format(
        "the model takes images of {}, but these are {}; use data like that which it was made for",
        to_string(input), to_string(images)));
  }
}

}  // namespace bnnopt
