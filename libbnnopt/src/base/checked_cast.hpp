#pragma once

#include <fmt/format.h>

#include <cmath>
#include <concepts>
#include <limits>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

/// A field's value from the double that a file holds for it. Casting one that does not fit an
/// integer is undefined, so this throws `Error`.
template <class Field>
[[nodiscard]] Field checked_cast(double value) {
  if constexpr (std::signed_integral<Field>) {
    if (!(std::abs(value) < std::ldexp(1, std::numeric_limits<Field>::digits)))
      throw Error(fmt::format("{} is too large for a count", value));
  }
  return static_cast<Field>(value);
}

}  // namespace bnnopt
