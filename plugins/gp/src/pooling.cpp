#include "pooling.hpp"

#include <algorithm>
#include <limits>

namespace bnnopt::gp {

namespace {

double squared_distance(const Point& one, const Point& other, std::span<const double> rates) {
  double sum = 0;
  for (std::size_t axis = 0; axis < rates.size(); ++axis) {
    const double offset = (one[axis] - other[axis]) * rates[axis];
    sum += offset * offset;
  }
  return sum;
}

// The positions of the points that are nearest to each of at most `limit` centres. Half of those
// are spread evenly over the list, and each further one is the point furthest from all before.
std::vector<std::vector<std::size_t>> neighbourhoods(std::span<const Point> points,
                                                     std::span<const double> rates,
                                                     std::size_t limit) {
  std::vector<double> distances(points.size(), std::numeric_limits<double>::infinity());
  std::vector<std::size_t> nearest(points.size());
  for (std::size_t group = 0; group < limit; ++group) {
    const Point& centre = 2 * group < limit
                              ? points[2 * group * points.size() / limit]
                              : points[std::ranges::max_element(distances) - distances.begin()];
    for (std::size_t index = 0; index < points.size(); ++index) {
      const double distance = squared_distance(points[index], centre, rates);
      if (distance >= distances[index]) continue;
      distances[index] = distance;
      nearest[index] = group;
    }
  }
  std::vector<std::vector<std::size_t>> groups(limit);
  for (std::size_t index = 0; index < points.size(); ++index) {
    groups[nearest[index]].push_back(index);
  }
  std::erase_if(groups, [](const auto& members) { return members.empty(); });
  return groups;
}

}  // namespace

Pools pool(const Samples& samples, std::span<const double> rates, std::size_t limit) {
  const auto& [points, values] = samples;
  // A model must know in full what was last proposed, or it would propose that again.
  const std::size_t alone = points.size() <= limit ? points.size() : limit / 4;
  const std::size_t older = points.size() - alone;
  std::vector<std::vector<std::size_t>> groups;
  if (older > 0) groups = neighbourhoods(std::span(points).first(older), rates, limit - alone);
  for (std::size_t index = older; index < points.size(); ++index) groups.push_back({index});

  Pools pools;
  for (const std::vector<std::size_t>& members : groups) {
    const double count = pools.counts.emplace_back(members.size());
    Point& centre = pools.means.points.emplace_back(rates.size());
    double& value = pools.means.values.emplace_back();
    for (const std::size_t index : members) {
      for (std::size_t axis = 0; axis < rates.size(); ++axis) {
        centre[axis] += points[index][axis] / count;
      }
      value += values[index] / count;
    }
    double& spread = pools.spreads.emplace_back();
    for (const std::size_t index : members) {
      spread += squared_distance(points[index], centre, rates) / count;
    }
  }
  return pools;
}

}  // namespace bnnopt::gp
