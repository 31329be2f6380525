#include "front_improvement.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <utility>

#include "bnnopt/search/hypervolume.hpp"
#include "normal.hpp"

namespace bnnopt::gp {

namespace {

// Beyond these, the rest of a normal distribution underflows or is lost in rounding.
constexpr double hopeless_z = -37;
constexpr double certain_z = 9;

// By how much a gain is expected to exceed a level, and the derivatives of that.
struct Excess {
  double value = 0;
  Prediction slopes;
};

Excess excess_over(double height, const Prediction& gain) {
  const double z = (gain.mean - height) / gain.deviation;
  if (z < hopeless_z) return {};
  if (z > certain_z) return {gain.mean - height, {1, 0}};
  const Prediction slopes{cdf(z), density(z)};
  return {gain.deviation * (z * slopes.mean + slopes.deviation), slopes};
}

}  // namespace

FrontImprovement::FrontImprovement(const std::vector<Point>& front, const Point& ceiling) {
  std::map<std::pair<std::size_t, double>, int> positions;
  const auto level_at = [&](std::size_t axis, double height) {
    const auto [entry, is_new] = positions.try_emplace({axis, height}, levels_.size());
    if (is_new) levels_.push_back({axis, height});
    return entry->second;
  };
  const OpenRegion region(static_cast<int>(front.front().size()), front);
  for (const auto& [low, high] : region.boxes()) {
    if (!std::ranges::equal(low, ceiling, std::less{})) continue;
    for (std::size_t axis = 0; axis < low.size(); ++axis) {
      sides_.push_back(
          {level_at(axis, low[axis]), level_at(axis, std::min(high[axis], ceiling[axis]))});
    }
  }
}

double FrontImprovement::operator()(std::span<const Prediction> gains,
                                    std::span<Prediction> slopes) const {
  std::vector<Excess> excess(levels_.size());
  std::ranges::transform(levels_, excess.begin(), [&](const Level& level) {
    return excess_over(level.height, gains[level.axis]);
  });

  // Far behind the front every volume underflows.
  double sum = std::numeric_limits<double>::min();
  std::ranges::fill(slopes, Prediction{});
  for (std::size_t first = 0; first < sides_.size(); first += gains.size()) {
    const auto box = std::span(sides_).subspan(first, gains.size());
    double volume = 1;
    for (const auto& [low, high] : box) volume *= excess[low].value - excess[high].value;
    if (volume <= 0) continue;
    sum += volume;
    for (std::size_t axis = 0; axis < slopes.size(); ++axis) {
      const Excess& low = excess[box[axis].low];
      const Excess& high = excess[box[axis].high];
      const double face = volume / (low.value - high.value);
      slopes[axis].mean += face * (low.slopes.mean - high.slopes.mean);
      slopes[axis].deviation += face * (low.slopes.deviation - high.slopes.deviation);
    }
  }
  for (Prediction& slope : slopes) slope = {slope.mean / sum, slope.deviation / sum};
  return std::log(sum);
}

}  // namespace bnnopt::gp
