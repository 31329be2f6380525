#include "bnnopt/search/hypervolume.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

namespace bnnopt {

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// A lowest corner of the open region: for each axis, the point that stops it from being lower.
using Corner = std::vector<const double*>;

bool is_below(const Corner& corner, const std::vector<double>& point) {
  for (std::size_t axis = 0; axis < corner.size(); ++axis) {
    if (corner[axis][axis] >= point[axis]) return false;
  }
  return true;
}

// Whether it can rise to `point` on `axis` and still be stopped on all other axes. A tie counts as
// if the later point were a little lower.
bool can_rise(const Corner& corner, const std::vector<double>& point, std::size_t axis) {
  for (std::size_t other = 0; other < corner.size(); ++other) {
    if (other != axis && corner[other][axis] < point[axis]) return false;
  }
  return true;
}

// Adds the part of the region that belongs to `corner`, unless ties leave it empty.
void add_box(const Corner& corner, std::vector<OpenRegion::Box>& boxes) {
  OpenRegion::Box box;
  for (std::size_t axis = 0; axis < corner.size(); ++axis) {
    double high = infinity;
    for (std::size_t other = 0; other < axis; ++other) high = std::min(high, corner[other][axis]);
    if (high <= corner[axis][axis]) return;
    box.low.push_back(corner[axis][axis]);
    box.high.push_back(high);
  }
  boxes.push_back(std::move(box));
}

}  // namespace

// One box per corner, as in the box decomposition of Lacour, Klamroth and Fonseca. Cutting boxes
// at each point instead would leave ever more slivers.
OpenRegion::OpenRegion(int axes, std::vector<std::vector<double>> points) {
  std::vector walls(axes, std::vector<double>(axes, infinity));
  std::vector<Corner> corners(1);
  for (int axis = 0; axis < axes; ++axis) {
    walls[axis][axis] = 0;
    corners.front().push_back(walls[axis].data());
  }
  // In this order, a corner that has risen on the first axis is below no later point.
  std::ranges::sort(points, std::greater{});
  for (const std::vector<double>& point : points) {
    std::vector<Corner> rest;
    for (Corner& corner : corners) {
      if (!is_below(corner, point)) {
        rest.push_back(std::move(corner));
        continue;
      }
      for (int axis = 0; axis < axes; ++axis) {
        if (!can_rise(corner, point, axis)) continue;
        Corner risen = corner;
        risen[axis] = point.data();
        if (axis == 0) {
          add_box(risen, boxes_);
        } else {
          rest.push_back(std::move(risen));
        }
      }
    }
    corners = std::move(rest);
  }
  for (const Corner& corner : corners) add_box(corner, boxes_);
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
