#pragma once

#include <span>
#include <vector>

namespace bnnopt {

/// The gains that no point of a front equals or beats, as disjoint boxes. Gains are maximised and
/// count from 0, so a point with a gain below 0 dominates nothing.
class OpenRegion {
 public:
  struct Box {
    std::vector<double> low;
    /// May be infinite.
    std::vector<double> high;
  };

  /// Each of `points` has `axes` gains. They need not be a Pareto front.
  OpenRegion(int axes, std::vector<std::vector<double>> points);

  [[nodiscard]] const std::vector<Box>& boxes() const { return boxes_; }
  /// The hypervolume that `gains` would add to that of the points.
  [[nodiscard]] double improvement(std::span<const double> gains) const;

 private:
  std::vector<Box> boxes_;
};

}  // namespace bnnopt
