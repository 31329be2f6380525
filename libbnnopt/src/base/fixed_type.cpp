#include "bnnopt/base/fixed_type.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace bnnopt {

FixedType FixedType::holding(double magnitude, int bits, bool is_signed) {
  int exponent = 0;
  std::frexp(magnitude, &exponent);
  FixedType type{bits, exponent + (is_signed ? 1 : 0), is_signed};
  const double rounded = std::floor(std::ldexp(magnitude, type.fraction_bits()) + 0.5);
  if (rounded > static_cast<double>(type.max_code())) ++type.integer_bits;
  return type;
}

FixedType FixedType::spanning(std::int64_t lowest, std::int64_t highest, int fraction_bits) {
  const int bits = bits_for(std::max({highest + 1, -lowest, std::int64_t{2}})) + 1;
  return {bits, bits - fraction_bits, true};
}

std::int64_t FixedType::encode(double value) const {
  const double code = std::floor(std::ldexp(value, fraction_bits()) + 0.5);
  return static_cast<std::int64_t>(
      std::clamp(code, static_cast<double>(min_code()), static_cast<double>(max_code())));
}

std::string to_string(const FixedType& type) {
  return fmt::format("{}fixed<{},{}>", type.is_signed ? "" : "u", type.bits, type.integer_bits);
}

int bits_for(std::int64_t count) {
  return count <= 1 ? 0 : static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count - 1)));
}

}  // namespace bnnopt
