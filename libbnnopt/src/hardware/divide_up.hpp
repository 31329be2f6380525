#pragma once

#include <cstdint>

namespace bnnopt {

/// The quotient, rounded up, in the type of `dividend`.
template <class Count>
constexpr Count divide_up(Count dividend, std::int64_t divisor) {
  return static_cast<Count>((dividend + divisor - 1) / divisor);
}

}  // namespace bnnopt
