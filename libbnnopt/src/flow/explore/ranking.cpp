#include "flow/explore/ranking.hpp"

#include <algorithm>
#include <utility>

#include "flow/explore/goal.hpp"

namespace bnnopt::exploration {

namespace {

// A longer run adds accuracy, so a design a little below the floor has its chance.
Objective with_lower_floor(Objective objective) {
  for (Constraint& constraint : objective.constraints) {
    if (constraint.metric == "accuracy") constraint.limit -= accuracy_allowance / 4;
  }
  return objective;
}

}  // namespace

std::vector<int> to_report(const Objective& objective, std::span<const NamedValues> designs) {
  if (designs.empty()) return {};
  std::vector<int> front = objective.pareto_front(designs);
  if (front.empty()) {
    const auto nearest = std::ranges::min_element(
        designs, [&](const auto& one, const auto& other) { return objective.prefers(one, other); });
    return {static_cast<int>(nearest - designs.begin())};
  }
  // With no floor, networks that have learnt nothing would be on the front for their aPE and cost.
  if (std::ranges::count(objective.constraints, "accuracy", &Constraint::metric) == 0) {
    const double floor = designs[front.front()].at("accuracy") - accuracy_allowance;
    std::erase_if(front, [&](int index) { return designs[index].at("accuracy") < floor; });
  }
  return front;
}

std::set<int> contenders(const Objective& objective, std::span<const NamedValues> designs) {
  std::set<int> found;
  for (const Objective& rules : {objective, with_lower_floor(objective)}) {
    for (const int index : to_report(rules, designs)) found.insert(index);
  }
  return found;
}

std::vector<int> choose_finalists(const Objective& objective, std::span<const NamedValues> designs,
                                  int count) {
  if (designs.empty()) return {};
  const std::vector<int> front = to_report(with_lower_floor(objective), designs);

  // The best, then the front's extreme in each metric that counts, cost first, then by score.
  std::vector<int> wanted{to_report(objective, designs).front()};
  std::vector<Term> terms = objective.terms;
  std::ranges::rotate(terms, std::ranges::find_if(terms, &Term::logarithmic));
  for (const Term& term : terms) {
    if (term.weight == 0) continue;
    wanted.push_back(
        std::ranges::max(front, {}, [&](int index) { return term.normalized(designs[index]); }));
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
