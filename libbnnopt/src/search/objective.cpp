#include "bnnopt/search/objective.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>
#include <utility>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

namespace {

// The work of measuring a front grows exponentially with its terms.
constexpr std::size_t max_front_terms = 6;

double scaled(double value, bool logarithmic) { return logarithmic ? std::log(value) : value; }

double measured(const NamedValues& metrics, const std::string& metric) {
  const auto found = metrics.find(metric);
  if (found == metrics.end()) {
    throw Error(fmt::format("the objective needs '{}', which was not measured", metric));
  }
  return found->second;
}

// The score, then each term. The score comes first, so gains that sort higher are never beaten.
std::vector<double> gains_of(const Objective& objective, const NamedValues& metrics) {
  std::vector<double> gains = objective.gains(metrics);
  gains.insert(gains.begin(), objective.score(metrics));
  return gains;
}

}  // namespace

double Term::normalized(const NamedValues& metrics) const {
  const double zero = scaled(worst, logarithmic);
  return (scaled(measured(metrics, metric), logarithmic) - zero) /
         (scaled(best, logarithmic) - zero);
}

double Constraint::margin(const NamedValues& metrics) const {
  const double excess = scaled(measured(metrics, metric), logarithmic) - scaled(limit, logarithmic);
  return (relation == Relation::at_least ? excess : -excess) / unit;
}

std::vector<double> Objective::gains(const NamedValues& metrics) const {
  std::vector<double> result(terms.size());
  std::ranges::transform(terms, result.begin(),
                         [&](const Term& term) { return term.normalized(metrics); });
  return result;
}

double Objective::score(const NamedValues& metrics) const {
  double sum = 0;
  double weights = 0;
  for (const Term& term : terms) {
    sum += term.weight * term.normalized(metrics);
    weights += term.weight;
  }
  return sum / weights;
}

double Objective::violation(const NamedValues& metrics) const {
  double sum = 0;
  for (const Constraint& constraint : constraints) sum -= std::min(constraint.margin(metrics), 0.0);
  return sum;
}

bool Objective::prefers(const NamedValues& one, const NamedValues& other) const {
  return std::pair(-violation(one), gains_of(*this, one)) >
         std::pair(-violation(other), gains_of(*this, other));
}

int Objective::best_of(std::span<const NamedValues> candidates) const {
  const auto best = std::ranges::min_element(
      candidates, [&](const auto& one, const auto& other) { return prefers(one, other); });
  return static_cast<int>(best - candidates.begin());
}

std::vector<int> Objective::pareto_front(std::span<const NamedValues> candidates) const {
  std::vector<std::pair<std::vector<double>, int>> feasible;
  for (int index = 0; index < std::ssize(candidates); ++index) {
    if (violation(candidates[index]) > 0) continue;
    feasible.emplace_back(gains_of(*this, candidates[index]), index);
  }
  std::ranges::sort(feasible, [](const auto& one, const auto& other) {
    return std::tie(other.first, one.second) < std::tie(one.first, other.second);
  });

  std::vector<int> front;
  std::vector<std::span<const double>> kept;
  for (const auto& entry : feasible) {
    const auto covers = [&](std::span<const double> other) {
      return std::ranges::equal(other, entry.first, std::greater_equal{});
    };
    if (std::ranges::any_of(kept, covers)) continue;
    kept.emplace_back(entry.first);
    front.push_back(entry.second);
  }
  return front;
}

void validate(const Objective& objective) {
  for (const Term& term : objective.terms) {
    if (!std::isfinite(term.weight) || term.weight < 0) {
      throw Error(fmt::format("the weight of {} is {}; use 0 or more", term.metric, term.weight));
    }
    if (!std::isfinite(term.normalized({{term.metric, term.best}}))) {
      throw Error(fmt::format("the bounds of {} are {} and {}; use two different, finite values",
                              term.metric, term.worst, term.best));
    }
  }
  if (std::ranges::none_of(objective.terms, [](const Term& term) { return term.weight > 0; })) {
    throw Error("all weights are 0; give at least one metric a weight");
  }
  if (objective.whole_front && objective.terms.size() > max_front_terms) {
    throw Error(fmt::format("the front has {} terms; use at most {}, or a weighted sum",
                            objective.terms.size(), max_front_terms));
  }
  for (const Constraint& constraint : objective.constraints) {
    if (!std::isfinite(scaled(constraint.limit, constraint.logarithmic)) ||
        !(constraint.unit > 0)) {
      throw Error(
          fmt::format("the limit of {} is {} in units of {}; use a finite limit and a "
                      "positive unit",
                      constraint.metric, constraint.limit, constraint.unit));
    }
  }
}

}  // namespace bnnopt
