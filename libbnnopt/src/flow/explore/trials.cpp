#include "flow/explore/trials.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "bnnopt/ir/model_file.hpp"
#include "bnnopt/passes/scale.hpp"
#include "flow/explore/early_stop.hpp"
#include "flow/explore/goal.hpp"
#include "flow/explore/lineage.hpp"
#include "flow/explore/ranking.hpp"
#include "flow/explore/refine.hpp"
#include "flow/explore/space.hpp"

namespace bnnopt::exploration {

namespace {

// In a trial's plan: its parent is the same network, and is only scored in another way.
constexpr const char* twin_key = "twin";
// Children inherit about this much of their parent's aPE.
constexpr double ape_heredity = 0.5;
constexpr double longest_trial_share = 0.25;

// A short run cannot rebuild what a high rate tears down, and a long one gains from it.
double warm_rate(double usual, double steps) {
  constexpr double steps_at_usual_rate = 1500;
  return usual * std::clamp(std::sqrt(steps / steps_at_usual_rate), 0.5, 2.0);
}

}  // namespace

Trials::Trials(const Registry& registry, const Splits& splits, const ExploreOptions& options,
               const Designs& designs, const Lengths& lengths, const Records& records)
    : registry_(registry),
      splits_(splits),
      options_(options),
      designs_(designs),
      lengths_(lengths),
      records_(records) {}

void Trials::prepare(const ProgressCallback& progress) {
  if (!options_.distil || soft_targets_) return;
  soft_targets_ = soft_targets(registry_, model_of(baseline_run), splits_.train,
                               evaluate_options(options_.training), progress);
}

std::optional<NamedValues> Trials::follow_up() const {
  const auto refinement = options_.warm_start ? next_refinement(records_) : std::nullopt;
  return refinement ? std::optional(refinement->params) : std::nullopt;
}

Screening Trials::screen(const NamedValues& params) const {
  Screening screening = designs_.screen(params);
  if (const auto twin = twin_of(screening)) {
    screening.plan = {{parent_key, *twin}, {twin_key, 1}};
    return screening;
  }
  if (const auto parent = parent_of(params, screening.expected.at("flop")))
    screening.plan[parent_key] = *parent;
  if (options_.stop_early) {
    const double floor = least_hopeful_accuracy(records_.objective(), records_.baseline());
    add_errors(screening.plan, hopeless_errors(records_.study().ended(), floor));
  }
  return screening;
}

std::set<int> Trials::models_to_keep() const {
  std::set<int> kept;
  for (const DesignResult& trial : contending()) kept.insert(trial.number);
  for (const Trial& trial : records_.study().ended()) {
    // Any training run may yet get a twin.
    if (has_twins(designs_.space()) && trial.state == TrialState::complete &&
        !trial.plan.contains(twin_key))
      kept.insert(trial.number);
  }
  for (const Trial& trial : records_.study().pending()) {
    if (const auto parent = parent_in(trial)) kept.insert(*parent);
  }
  return kept;
}

std::vector<DesignResult> Trials::contending() const {
  const Candidates trials = records_.trials_with_models();
  std::vector<DesignResult> found;
  for (const int index :
       contenders(records_.objective(), loose_floor(records_.baseline()), trials.values)) {
    if (!trials.results[index].model.empty()) found.push_back(trials.results[index]);
  }
  return found;
}

std::optional<int> Trials::parent_of(const NamedValues& params, double flop) const {
  if (!options_.warm_start) return {};
  if (const auto refinement = next_refinement(records_);
      refinement && refinement->params == params) {
    return refinement->parent;
  }
  const Metrics baseline = records_.baseline();
  const double affordable = std::max(baseline.accuracy - loose_floor(baseline), accuracy_allowance);
  const double ape_weight = weights_of(options_.goal).ape > 0 ? ape_heredity : 0;
  const auto ancestor = [&](std::optional<int> number, Design its, const Metrics& metrics,
                            int samples) {
    its.exits = std::max(static_cast<int>(metrics.exits.size()), 1);
    const std::int64_t whole = metrics.exits.empty() ? metrics.flop : metrics.exits.back().flop;
    return Ancestor{number, its, static_cast<double>(whole) / samples,
                    metrics.accuracy / affordable +
                        ape_weight * metrics.ape / std::log(std::max(splits_.train.classes(), 2))};
  };
  std::vector ancestors{
      ancestor({}, designs_.baseline().design, baseline, options_.training.samples)};
  for (const DesignResult& trial : contending()) {
    ancestors.push_back(ancestor(trial.number, trial.design, trial.validation, trial.samples));
  }
  const TrainOptions training = designs_.at(params);
  return choose_parent(ancestors, training.design, flop / training.samples).number;
}

std::optional<int> Trials::twin_of(const Screening& screening) const {
  for (const Trial& trial : records_.study().ended()) {
    if (trial.state == TrialState::complete && same_network(trial.identity, screening.identity) &&
        std::filesystem::exists(model_path(options_.folder, trial_run(trial.number)))) {
      return trial.number;
    }
  }
  return {};
}

TrainOptions Trials::training_of(const NamedValues& params, const Length& length,
                                 bool is_warm) const {
  TrainOptions training = designs_.at(params);
  Recipe& recipe = training.recipe;
  recipe.epochs = length.epochs;
  if (is_warm && !recipe.learning_rate) {
    const double steps = lengths_.typical_epochs(length) * splits_.train.size() / recipe.batch_size;
    recipe.learning_rate = warm_rate(peak_rate(recipe, designs_.network().imported), steps);
  }
  training.soft_targets = soft_targets_;
  training.cutoffs = {.seconds = length.seconds};
  return training;
}

Model Trials::model_of(const std::string& run) const {
  return load_model(model_path(options_.folder, run));
}

Run Trials::run_of(const Trial& trial, int sharers) const {
  // On a share of the threads a trial needs longer, but it must still end well within the budget.
  Length length = lengths_.trial;
  if (options_.minutes) {
    length.seconds =
        std::min(length.seconds * sharers,
                 std::max(length.seconds, longest_trial_share * *options_.minutes * 60));
  }
  TrainOptions training = training_of(trial.params, length, options_.warm_start);
  training.seed = derive_seed(options_.training.seed, "trial", trial.number);
  training.cutoffs.hopeless = errors_in(trial.plan);

  const std::optional<int> parent = parent_in(trial);
  Start start{.design = training.design};
  if (parent && trial.plan.contains(twin_key)) {
    start.model = model_of(trial_run(*parent));
    start.design.scale = start.design.depth = 1;
    training.recipe.epochs = 0;
  } else if (options_.warm_start) {
    start = descend(parent ? model_of(trial_run(*parent))
                           : scale(model_of(baseline_run), {.depth = training.design.depth}),
                    designs_.network(), training.design);
  } else {
    start.model = designs_.network();
    start.model.trained = start.model.imported = false;
  }
  training.design = start.design;
  return {std::move(start.model), std::move(training)};
}

Run Trials::finalist_run_of(const Trial& trial, const Length& length) const {
  TrainOptions training = training_of(trial.params, length, true);
  Start start = descend(model_of(trial_run(trial.number)), designs_.network(), training.design);
  training.design = start.design;
  training.seed = derive_seed(options_.training.seed, "finalist", trial.number);
  return {std::move(start.model), std::move(training)};
}

}  // namespace bnnopt::exploration
