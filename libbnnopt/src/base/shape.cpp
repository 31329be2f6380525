#include "bnnopt/base/shape.hpp"

#include <fmt/format.h>

namespace bnnopt {

std::string to_string(const Shape& shape) {
  return fmt::format("{}x{}x{}", shape.height, shape.width, shape.channels);
}

}  // namespace bnnopt
