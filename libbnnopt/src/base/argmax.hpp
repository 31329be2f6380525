#pragma once

#include <algorithm>
#include <span>

namespace bnnopt {

/// The position of the largest of `values`. A tie goes to the first.
[[nodiscard]] inline int argmax(std::span<const float> values) {
  return static_cast<int>(std::ranges::max_element(values) - values.begin());
}

}  // namespace bnnopt
