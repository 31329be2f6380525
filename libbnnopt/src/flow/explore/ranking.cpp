#include "flow/explore/ranking.hpp"

#include <algorithm>
#include <utility>

#include "bnnopt/search/hypervolume.hpp"
#include "flow/explore/goal.hpp"

namespace bnnopt::exploration {

namespace {

// A longer run adds accuracy, so a design a little below the floor has its chance.
Objective with_lower_floor(Objective objective) {
  const Term& accuracy = objective.terms.front();
  const double allowance =
      (objective.whole_front ? accuracy.best - accuracy.worst : accuracy_allowance) / 4;
  for (Constraint& constraint : objective.constraints) {
    if (constraint.metric == "accuracy") constraint.limit -= allowance;
  }
  return objective;
}

// The extreme of `front` in each metric that counts, cost first.
void add_extremes(const Objective& objective, std::span<const NamedValues> designs,
                  const std::vector<int>& front, std::vector<int>& wanted) {
  std::vector<Term> terms = objective.terms;
  std::ranges::rotate(terms, std::ranges::find_if(terms, &Term::logarithmic));
  for (const Term& term : terms) {
    if (term.weight == 0) continue;
    wanted.push_back(
        std::ranges::max(front, {}, [&](int index) { return term.normalized(designs[index]); }));
  }
}

// A longer run mends about a tenth of a design's errors, whatever its size.
std::vector<double> hoped_gains(const Objective& objective, NamedValues design) {
  design.at("accuracy") += (1 - design.at("accuracy")) / 10;
  return objective.gains(design);
}

// As if the designs in `trained` had had their longer run.
std::vector<double> hoped_improvements(const Objective& objective,
                                       std::span<const NamedValues> designs,
                                       const std::vector<int>& trained) {
  const std::vector<int> front = with_lower_floor(objective).pareto_front(designs);
  std::vector<std::vector<double>> reached;
  reached.reserve(front.size() + trained.size());
  for (const int index : front) reached.push_back(objective.gains(designs[index]));
  for (const int index : trained) reached.push_back(hoped_gains(objective, designs[index]));
  const OpenRegion region(static_cast<int>(objective.terms.size()), reached);
  std::vector<double> improvements(designs.size());
  for (const int index : front) {
    improvements[index] = region.improvement(hoped_gains(objective, designs[index]));
  }
  return improvements;
}

// Each is hoped to add the most hypervolume to the front and to those before it.
void add_spread(const Objective& objective, std::span<const NamedValues> designs, int count,
                std::vector<int>& wanted) {
  while (std::ssize(wanted) < count) {
    const std::vector<double> improvements = hoped_improvements(objective, designs, wanted);
    const auto most = std::ranges::max_element(improvements);
    if (*most <= 0) return;
    wanted.push_back(static_cast<int>(most - improvements.begin()));
  }
}

}  // namespace

std::vector<int> to_report(const Objective& objective, std::span<const NamedValues> designs) {
  if (designs.empty()) return {};
  std::vector<int> front = objective.pareto_front(designs);
  if (front.empty()) return {objective.best_of(designs)};
  // With no floor, networks that have learnt nothing would be on the front for their aPE and cost.
  if (std::ranges::count(objective.constraints, "accuracy", &Constraint::metric) == 0) {
    const double floor = designs[front.front()].at("accuracy") - accuracy_allowance;
    std::erase_if(front, [&](int index) { return designs[index].at("accuracy") < floor; });
  }
  return front;
}

std::set<int> contenders(const Objective& objective, double least_accuracy,
                         std::span<const NamedValues> designs) {
  const Objective loose{objective.terms, {{"accuracy", Relation::at_least, least_accuracy}}};
  const std::vector<int> front = loose.pareto_front(designs);
  std::set<int> found(front.begin(), front.end());
  for (const Objective& rules : {objective, with_lower_floor(objective)}) {
    for (const int index : to_report(rules, designs)) found.insert(index);
  }
  return found;
}

double least_hopeful_accuracy(const Objective& objective, const Metrics& baseline) {
  const std::vector<Constraint> limits = with_lower_floor(objective).constraints;
  const auto floor = std::ranges::find(limits, "accuracy", &Constraint::metric);
  return floor == limits.end() ? loose_floor(baseline) : floor->limit;
}

std::vector<double> hoped_improvements(const Objective& objective,
                                       std::span<const NamedValues> designs) {
  return hoped_improvements(objective, designs, {});
}

std::vector<int> choose_finalists(const Objective& objective, std::span<const NamedValues> designs,
                                  int count) {
  if (designs.empty()) return {};
  const std::vector<int> front = to_report(with_lower_floor(objective), designs);

  std::vector<int> wanted{to_report(objective, designs).front()};
  if (objective.whole_front) {
    add_spread(objective, designs, count, wanted);
  } else {
    add_extremes(objective, designs, front, wanted);
  }
  wanted.insert(wanted.end(), front.begin(), front.end());

  std::vector<int> chosen;
  for (const int index : wanted) {
    if (std::ssize(chosen) < count && std::ranges::count(chosen, index) == 0) {
      chosen.push_back(index);
    }
  }
  return chosen;
}

}  // namespace bnnopt::exploration
