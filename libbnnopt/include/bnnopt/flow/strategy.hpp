#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace bnnopt {

/// HEART'25's strategies, each of which weights its metrics equally, and one of our own.
enum class Strategy {
  /// Cost, above an accuracy floor.
  s1,
  /// Accuracy, below a cost cap.
  s2,
  /// ECE, within both.
  s3,
  /// Accuracy, aPE and ECE, above the floor.
  s4,
  /// Cost, aPE and ECE, above the floor.
  s5,
  /// All four, within both.
  s6,
  /// The whole front of all four, above a loose floor. Equal weights only put it in order.
  pareto,
};
constexpr std::array<std::string_view, 7> names_of(Strategy) {
  return {"s1", "s2", "s3", "s4", "s5", "s6", "pareto"};
}

/// Which of the `Metrics` stands for cost.
enum class CostMetric {
  flop_cached,
  flop,
  /// The estimated cycles of the accelerator. A design is then feasible only if that fits its
  /// budget.
  latency,
};
constexpr std::array<std::string_view, 3> names_of(CostMetric) {
  return {"flop-cached", "flop", "latency"};
}

/// What each metric counts for in the score (HEART'25, Eq. 8). None is negative, since ECE and cost
/// count against a design already. Only the ratios matter.
struct Weights {
  double accuracy = 0;
  double ape = 0;
  double ece = 0;
  double cost = 0;
};

/// What a design must meet on the validation images to be feasible.
struct Limits {
  /// A fraction. Where the strategy has a floor, by default 0.02 below the baseline.
  /// That of `pareto` is below it by 0.05 plus its error rate, or by a tenth if that is less.
  std::optional<double> min_accuracy;
  /// Where the strategy has a cap, by default half the baseline's FLOP, or all of its latency.
  std::optional<double> max_cost;
  /// A fraction.
  std::optional<double> max_ece;
  /// In nats.
  std::optional<double> min_ape;
};

/// What a search looks for.
struct Goal {
  Strategy strategy = Strategy::s6;
  /// In place of the strategy's. Its limits stay.
  std::optional<Weights> weights;
  /// In place of the strategy's, or beside them.
  Limits limits;
  CostMetric cost = CostMetric::flop_cached;
  /// If false, only `Limits::max_cost` caps the cost, whatever the strategy.
  bool default_cap = true;
};

}  // namespace bnnopt
