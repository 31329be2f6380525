#pragma once

#include <functional>
#include <span>
#include <vector>

namespace bnnopt::gp {

using Point = std::vector<double>;

/// Returns a smooth function's value at `point`, and writes its gradient.
using Differentiable = std::function<double(std::span<const double> point, std::span<double>)>;

struct Box {
  Point low;
  Point high;
};

/// Climbs from `start` with L-BFGS inside `box`, until a step gains less than `tolerance`. Returns
/// the best point seen. A side of no length fixes that coordinate.
[[nodiscard]] Point maximize(const Differentiable& function, Point start, const Box& box,
                             double tolerance);

}  // namespace bnnopt::gp
