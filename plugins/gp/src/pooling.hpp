#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "gaussian_process.hpp"

namespace bnnopt::gp {

/// Groups of neighbouring samples, each of which a model takes for one sample.
struct Pools {
  /// The mean point and the mean value of each.
  Samples means;
  std::vector<double> counts;
  /// The mean squared distance of its points from their mean.
  std::vector<double> spreads;
};

/// Divides `samples` into at most `limit` pools; if they are no more than that, into one each. The
/// latest samples stay alone. The other pools are small where samples are dense, and cover all
/// places where there are any. Distances along each axis are multiplied by its `rates`.
[[nodiscard]] Pools pool(const Samples& samples, std::span<const double> rates, std::size_t limit);

}  // namespace bnnopt::gp
