#include "bnnopt/search/hypervolume.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

namespace bnnopt {

OpenRegion::OpenRegion(int axes, std::vector<std::vector<double>> points) {
  // In this order, what lies beyond one point on the first axis lies beyond all later ones, and is
  // not cut up again.
  std::ranges::sort(points, std::greater{});
  std::vector<Box> open{{std::vector<double>(axes, 0),
                         std::vector<double>(axes, std::numeric_limits<double>::infinity())}};
  for (const std::vector<double>& point : points) {
    std::vector<Box> rest;
    for (Box& box : open) {
      if (!std::ranges::equal(box.low, point, std::less{})) {
        rest.push_back(std::move(box));
        continue;
      }
      for (int axis = 0; axis < axes; ++axis) {
        if (box.high[axis] <= point[axis]) continue;
        (axis == 0 ? boxes_ : rest).emplace_back(box).low[axis] = point[axis];
        box.high[axis] = point[axis];
      }
    }
    open = std::move(rest);
  }
  boxes_.insert(boxes_.end(), open.begin(), open.end());
}

double OpenRegion::improvement(std::span<const double> gains) const {
  double sum = 0;
  for (const Box& box : boxes_) {
    double volume = 1;
    for (std::size_t axis = 0; axis < gains.size(); ++axis) {
      volume *= std::clamp(gains[axis], box.low[axis], box.high[axis]) - box.low[axis];
    }
    sum += volume;
  }
  return sum;
}

}  // namespace bnnopt
