#pragma once

#include <vector>

#include "bnnopt/hardware/plan.hpp"

namespace bnnopt {

/// Ways to spread the non-zero weights of `linear` over multipliers, from the fewest multipliers to
/// the fewest cycles. `buffer_words` is left to the caller.
[[nodiscard]] std::vector<Mapping> foldings_of(const fixed::Linear& linear, int pack, int banks);

}  // namespace bnnopt
