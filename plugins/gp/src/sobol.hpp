#pragma once

#include <vector>

#include "bnnopt/base/random.hpp"
#include "maximize.hpp"

namespace bnnopt::gp {

/// The first `count` points of Sobol's sequence in the unit cube, under a random digital shift.
[[nodiscard]] std::vector<Point> sobol_points(int dimensions, int count, Seed seed);

}  // namespace bnnopt::gp
