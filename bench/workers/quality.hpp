#pragma once

#include <span>
#include <vector>

#include "problems.hpp"

namespace bnnopt::bench {

/// The best score of the feasible `trials` or, for a whole front, their hypervolume. It goes by
/// their metrics without noise, and is 0 if none is feasible.
[[nodiscard]] double quality(const Problem& problem, std::span<const Trial> trials);

/// The ended trials of a search that costs next to nothing: half are random points, and half are
/// steps of many lengths from the best so far.
[[nodiscard]] std::vector<Trial> hill_climb(const Problem& problem, int count, Seed seed);

/// The highest score, from many long climbs without noise.
[[nodiscard]] double best_score(Problem problem);

}  // namespace bnnopt::bench
