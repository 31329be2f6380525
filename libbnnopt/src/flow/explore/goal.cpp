#include "flow/explore/goal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <vector>

namespace bnnopt::exploration {

namespace {

constexpr double worst_ece = 0.05;

struct StrategyRules {
  Weights weights;
  bool has_floor;
  bool has_cap;
};

StrategyRules rules_of(Strategy strategy) {
  switch (strategy) {
    case Strategy::s1:
      return {{.cost = 1}, true, false};
    case Strategy::s2:
      return {{.accuracy = 1}, false, true};
    case Strategy::s3:
      return {{.ece = 1}, true, true};
    case Strategy::s4:
      return {{.accuracy = 1, .ape = 1, .ece = 1}, true, false};
    case Strategy::s5:
      return {{.ape = 1, .ece = 1, .cost = 1}, true, false};
    case Strategy::s6:
      return {{1, 1, 1, 1}, true, true};
    case Strategy::pareto:
      return {{1, 1, 1, 1}, true, false};
  }
  throw InternalError("unknown strategy");
}

// Bounds that coincide, as in a space of one cost, would divide by zero.
Objective weighted(const Goal& goal, Range accuracies, int classes, Range costs) {
  const Weights weights = weights_of(goal);
  if (accuracies.high - accuracies.low < accuracy_allowance / 10) {
    accuracies.low = accuracies.high - accuracy_allowance;
  }
  if (costs.high <= costs.low) costs.high = 2 * costs.low;
  return {.terms = {{"accuracy", weights.accuracy, accuracies.low, accuracies.high},
                    {"ape", weights.ape, 0, std::log(std::max(classes, 2))},
                    {"ece", weights.ece, worst_ece, 0},
                    {key_of(goal.cost), weights.cost, costs.high, costs.low, true}},
          .whole_front = goal.strategy == Strategy::pareto};
}

}  // namespace

std::string key_of(CostMetric cost) {
  switch (cost) {
    case CostMetric::flop_cached:
      return "flop_cached";
    case CostMetric::flop:
      return "flop";
    case CostMetric::latency:
      return "latency_cycles";
  }
  throw InternalError("unknown cost");
}

void validate(const Goal& goal, int classes) {
  validate(weighted(goal, {0, 1}, classes, {1, 2}));
  const auto require = [](std::string_view name, std::optional<double> limit, Range range,
                          std::string_view remedy) {
    if (!limit || (*limit >= range.low && *limit <= range.high)) return;
    throw Error(fmt::format("{} is {}; use {}", name, *limit, remedy));
  };
  const Limits& limits = goal.limits;
  require("min-accuracy", limits.min_accuracy, {0, 1}, "a fraction from 0 to 1, such as 0.95");
  require("max-ece", limits.max_ece, {0, 1}, "a fraction from 0 to 1, such as 0.02");
  require("max-cost", limits.max_cost, {1, std::numeric_limits<double>::max()},
          "a number of operations or cycles, such as 2e6");
  require("min-ape", limits.min_ape, {0, std::log(classes)},
          fmt::format("0 to {:.3f} nats, the most that {} classes allow",
                      std::floor(std::log(classes) * 1000) / 1000, classes));
}

Weights weights_of(const Goal& goal) {
  return goal.weights.value_or(rules_of(goal.strategy).weights);
}

double loose_floor(const Metrics& baseline) {
  return baseline.accuracy - std::min(0.05 + (1 - baseline.accuracy), baseline.accuracy / 10);
}

Limits limits_of(const Goal& goal, const Metrics& baseline) {
  const StrategyRules rules = rules_of(goal.strategy);
  Limits limits = goal.limits;
  // Predicting uniformly gives the best aPE, ECE and cost, so weights on those need the floor.
  if (!limits.min_accuracy && (rules.has_floor || goal.weights)) {
    double floor = goal.strategy == Strategy::pareto ? loose_floor(baseline)
                                                     : baseline.accuracy - accuracy_allowance;
    // Where one class has most images, always naming it must not pass.
    if (baseline.accuracy > baseline.majority)
      floor = std::max(floor, std::midpoint(baseline.majority, baseline.accuracy));
    // Rounded, so that a design exactly on the floor is not below it by the last bit.
    limits.min_accuracy = std::max(std::floor(floor * 1e9 + 1e-3) / 1e9, 0.0);
  }
  if (!limits.max_cost && rules.has_cap && goal.default_cap) {
    // Reading the image can take more than half of the baseline's latency.
    const double share = goal.cost == CostMetric::latency ? 1 : 0.5;
    limits.max_cost = share * values_of(baseline).at(key_of(goal.cost));
  }
  return limits;
}

Objective objective_of(const Goal& goal, const Metrics& baseline, int classes, Range costs) {
  const Limits limits = limits_of(goal, baseline);
  Objective objective = weighted(
      goal, {limits.min_accuracy.value_or(baseline.accuracy), baseline.accuracy}, classes, costs);
  const auto constrain = [&](std::optional<double> limit, Constraint constraint) {
    if (!limit) return;
    constraint.limit = *limit;
    objective.constraints.push_back(std::move(constraint));
  };
  constrain(limits.min_accuracy, {"accuracy", Relation::at_least, 0, accuracy_allowance});
  constrain(limits.max_cost, {key_of(goal.cost), Relation::at_most, 0, std::numbers::ln2, true});
  if (goal.cost == CostMetric::latency) constrain(1, {"device_load", Relation::at_most});
  constrain(limits.max_ece, {"ece", Relation::at_most, 0, worst_ece / 5});
  constrain(limits.min_ape, {"ape", Relation::at_least, 0, std::log(std::max(classes, 2)) / 5});
  return objective;
}

Objective objective_of(const Goal& goal, const Metrics& baseline, const Objective& objective) {
  const Term& ape = objective.terms.at(1);
  const Term& cost = objective.terms.at(3);
  const auto classes = static_cast<int>(std::lround(std::exp(ape.best)));
  validate(goal, classes);
  if (key_of(goal.cost) != cost.metric) {
    throw Error(fmt::format("cost is {}, but the study kept its designs by {}; use that",
                            key_of(goal.cost), cost.metric));
  }
  return objective_of(goal, baseline, classes, {cost.best, cost.worst});
}

std::string describe_misses(const Objective& objective, const NamedValues& metrics) {
  std::vector<std::string> misses;
  for (const Constraint& constraint : objective.constraints) {
    if (constraint.margin(metrics) >= 0) continue;
    const int decimals = constraint.logarithmic ? 0 : 4;
    misses.push_back(fmt::format(
        "{} {:.{}f} is {} {:.{}f}", constraint.metric, metrics.at(constraint.metric), decimals,
        constraint.relation == Relation::at_least ? "below" : "above", constraint.limit, decimals));
  }
  return fmt::format("{}", fmt::join(misses, ", and "));
}

}  // namespace bnnopt::exploration
