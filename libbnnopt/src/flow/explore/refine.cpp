#include "flow/explore/refine.hpp"

#include <algorithm>
#include <numeric>

#include "flow/explore/ranking.hpp"
#include "flow/explore/space.hpp"

namespace bnnopt::exploration {

namespace {

// Shares of a range. A step in the pruning rate changes the cost by about a sixth.
constexpr double prune_step = 0.03;
constexpr double dropout_step = 0.1;

int count_trials(const Study& study, const auto& counts) {
  return static_cast<int>(std::ranges::count_if(study.ended(), counts) +
                          std::ranges::count_if(study.pending(), counts));
}

bool is_due(const Study& study) {
  const auto is_modelled = [](const Trial& trial) {
    return trial.origin == "model" && trial.state != TrialState::rejected;
  };
  const auto is_refined = [](const Trial& trial) { return trial.origin == "follow-up"; };
  return count_trials(study, is_modelled) > count_trials(study, is_refined);
}

NamedValues near_copy(NamedValues params, const SearchSpace& space, Random& random) {
  for (const auto& [name, step] : {std::pair("prune", prune_step), {"dropout", dropout_step}}) {
    const Dimension& dimension = *find_dimension(space, name);
    double& value = params.at(name);
    value = dimension.value_at(dimension.position_of(value) + step * random.normal());
  }
  return params;
}

}  // namespace

std::optional<Refinement> next_refinement(const Records& records) {
  const Study& study = records.study();
  const auto& setup = study.setup();
  if (!setup || !records.objective().whole_front || !is_due(study)) return {};

  const Candidates trials = records.trials_with_models();
  std::vector<double> odds = hoped_improvements(records.objective(), trials.values);
  for (std::size_t index = 0; index < odds.size(); ++index) {
    const DesignResult& trial = trials.results[index];
    // If it is still on the front, its children did no better.
    const int children =
        count_trials(study, [&](const Trial& other) { return parent_in(other) == trial.number; });
    odds[index] = trial.model.empty() ? 0 : odds[index] / (1 + children);
  }
  std::partial_sum(odds.begin(), odds.end(), odds.begin());
  if (odds.empty() || odds.back() <= 0) return {};

  Random random(
      derive_seed(setup->seed, "refinement", std::ssize(study.ended()) + study.started()));
  const auto drawn = std::ranges::upper_bound(odds, random.uniform() * odds.back());
  const DesignResult& parent = trials.results.at(drawn - odds.begin());
  return Refinement{parent.number, near_copy(parent.params, setup->space, random)};
}

}  // namespace bnnopt::exploration
