#pragma once

#include <vector>

#include "bnnopt/learn/reference.hpp"

namespace bnnopt::test {

using Numbers = std::vector<double>;

template <class Range>
[[nodiscard]] Numbers numbers(const Range& values) {
  return {values.begin(), values.end()};
}

/// The largest difference, as a share of the largest expected value; infinite if a value is not
/// finite. Throws if the sizes differ, or if most expected values are zero: code that computes
/// nothing would come close to those.
[[nodiscard]] double relative_error(const Numbers& actual, const Numbers& expected);

/// The reference interpreter's logits in one pass, as [images, exits, classes].
[[nodiscard]] Numbers interpreted_logits(const Graph& graph, const Images& images,
                                         const PassKey& pass = {});

/// All that `evaluator` gives its sink, as [images, exits, passes, classes].
[[nodiscard]] Numbers evaluated_logits(Evaluator& evaluator, const Images& images,
                                       const Sampling& sampling = {});

}  // namespace bnnopt::test
