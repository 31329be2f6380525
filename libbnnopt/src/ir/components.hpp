#pragma once

#include <utility>
#include <vector>

namespace bnnopt {

/// For each of `count` things, the number of the set that `ties` join it into. Sets are numbered
/// from 0, in the order of their first members.
[[nodiscard]] std::vector<int> tied_sets(int count, const std::vector<std::pair<int, int>>& ties);

}  // namespace bnnopt
