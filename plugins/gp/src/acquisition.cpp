#include "acquisition.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "front_improvement.hpp"
#include "normal.hpp"

namespace bnnopt::gp {

namespace {

constexpr int climbs = 5;
// Starts that are closer than this along every axis tend to end on the same peak.
constexpr double min_start_distance = 0.1;
// An integer with more values is climbed as if it were continuous, and then rounded.
constexpr double max_enumerated_values = 12;
constexpr double log_tolerance = 0.003;

double snapped(const Dimension& dimension, double position) {
  return dimension.position_of(dimension.value_at(position));
}

// The number of its values if they are few enough to try one by one, or else 0.
int enumerated_values(const Dimension& dimension) {
  const double count = dimension.count().value_or(0);
  return count <= max_enumerated_values ? static_cast<int>(count) : 0;
}

void snap_discrete(const SearchSpace& space, Point& point) {
  for (int axis = 0; axis < space.size(); ++axis) {
    const Dimension& dimension = space.dimensions[axis];
    if (dimension.count()) point[axis] = snapped(dimension, point[axis]);
  }
}

// Moves each enumerated dimension in turn to its best value. Returns whether any moved.
bool step_integers(const Acquisition& acquisition, const SearchSpace& space, Point& point) {
  const Point before = point;
  for (int axis = 0; axis < space.size(); ++axis) {
    const int count = enumerated_values(space.dimensions[axis]);
    if (count == 0) continue;
    std::vector<Point> choices(count, point);
    for (int index = 0; index < count; ++index) choices[index][axis] = (index + 0.5) / count;
    const std::vector<double> worth = acquisition(choices);
    point = choices[std::ranges::max_element(worth) - worth.begin()];
  }
  return point != before;
}

Point climb(const Acquisition& acquisition, const SearchSpace& space, Point point) {
  for (int round = 0; round < 3; ++round) {
    Box box{point, point};
    for (int axis = 0; axis < space.size(); ++axis) {
      if (enumerated_values(space.dimensions[axis]) > 0) continue;
      box.low[axis] = 0;
      box.high[axis] = 1;
    }
    point = maximize(std::cref(acquisition), std::move(point), box, log_tolerance);
    snap_discrete(space, point);
    if (!step_integers(acquisition, space, point)) break;
  }
  return point;
}

std::vector<Point> best_first(std::vector<Point> points, std::vector<double>& worth) {
  std::vector<int> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int index) { return std::pair(-worth[index], index); });
  std::vector<Point> sorted(points.size());
  std::ranges::transform(order, sorted.begin(), [&](int at) { return std::move(points[at]); });
  std::ranges::sort(worth, std::greater{});
  return sorted;
}

}  // namespace

void Acquisition::improve(GaussianProcess model, double best) {
  add_normal_factor(std::move(model), best, true);
}

void Acquisition::extend(std::vector<GaussianProcess> gains, const std::vector<Point>& front,
                         const Point& ceiling) {
  factors_.push_back({std::move(gains), FrontImprovement(front, ceiling)});
}

void Acquisition::require(GaussianProcess model) { add_normal_factor(std::move(model), 0, false); }

void Acquisition::add_normal_factor(GaussianProcess model, double threshold, bool improves) {
  Factor& factor = factors_.emplace_back();
  factor.models.push_back(std::move(model));
  factor.logarithm = [=](std::span<const Prediction> predictions, std::span<Prediction> slopes) {
    const auto [mean, deviation] = predictions.front();
    const double z = (mean - threshold) / deviation;
    const auto [value, slope] = improves ? log_improvement(z) : log_cdf(z);
    std::ranges::fill(slopes,
                      Prediction{slope / deviation, ((improves ? 1 : 0) - slope * z) / deviation});
    return improves ? value + std::log(deviation) : value;
  };
}

std::vector<double> Acquisition::operator()(std::span<const Point> points) const {
  std::vector<double> worth(points.size());
  for (const auto& [models, logarithm] : factors_) {
    std::vector<std::vector<Prediction>> by_model(models.size());
    std::ranges::transform(models, by_model.begin(),
                           [&](const GaussianProcess& model) { return model.predict(points); });
    std::vector<Prediction> predictions(models.size());
    for (std::size_t index = 0; index < worth.size(); ++index) {
      std::ranges::transform(by_model, predictions.begin(),
                             [&](const auto& all) { return all[index]; });
      worth[index] += logarithm(predictions, {});
    }
  }
  if (std::ranges::any_of(worth, [](double value) { return std::isnan(value); })) throw Singular();
  return worth;
}

double Acquisition::operator()(std::span<const double> point, std::span<double> gradient) const {
  double worth = 0;
  std::ranges::fill(gradient, 0);
  for (const auto& [models, logarithm] : factors_) {
    std::vector<Prediction> predictions(models.size());
    std::vector<Prediction> slopes(models.size());
    std::vector along(models.size(), std::vector<Prediction>(point.size()));
    for (std::size_t index = 0; index < models.size(); ++index) {
      predictions[index] = models[index].predict(point, along[index]);
    }
    worth += logarithm(predictions, slopes);
    for (std::size_t index = 0; index < models.size(); ++index) {
      for (std::size_t axis = 0; axis < point.size(); ++axis) {
        gradient[axis] += slopes[index].mean * along[index][axis].mean +
                          slopes[index].deviation * along[index][axis].deviation;
      }
    }
  }
  return worth;
}

Point snapped(const SearchSpace& space, Point point) {
  for (int axis = 0; axis < space.size(); ++axis) {
    point[axis] = snapped(space.dimensions[axis], point[axis]);
  }
  return point;
}

std::vector<Point> rank_proposals(const Acquisition& acquisition, const SearchSpace& space,
                                  std::vector<Point> candidates) {
  for (Point& candidate : candidates) snap_discrete(space, candidate);
  std::vector<double> worth = acquisition(candidates);
  candidates = best_first(std::move(candidates), worth);

  std::vector<Point> starts;
  for (const Point& candidate : candidates) {
    const auto is_near = [&](const Point& start) {
      return std::ranges::equal(start, candidate, [](double one, double other) {
        return std::abs(one - other) < min_start_distance;
      });
    };
    if (std::ranges::none_of(starts, is_near)) starts.push_back(candidate);
    if (starts.size() == climbs) break;
  }
  for (const Point& start : starts) candidates.push_back(climb(acquisition, space, start));
  for (const double peak : acquisition(std::span(candidates).last(starts.size()))) {
    worth.push_back(peak);
  }
  return best_first(std::move(candidates), worth);
}

}  // namespace bnnopt::gp
