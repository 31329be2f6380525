#include "flow/explore/records.hpp"

#include <algorithm>

#include "base/checked_cast.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "flow/explore/goal.hpp"
#include "flow/explore/ranking.hpp"

namespace bnnopt::exploration {

namespace {

// Empty if there is no such note. That of a finalist which failed is empty too.
NamedValues values_in(const Study& study, const std::string& note) {
  return study.note(note).value_or(NamedValues{});
}

}  // namespace

Lengths lengths_in(const Study& study) { return lengths_of(values_in(study, lengths_note)); }

std::string test_note(const DesignResult& result) { return "test-" + result.model.stem().string(); }

std::optional<int> parent_in(const Trial& trial) {
  if (!trial.plan.contains(parent_key)) return {};
  return checked_cast<int>(trial.plan.at(parent_key));
}

std::vector<std::reference_wrapper<const Trial>> finished_trials(const Study& study) {
  std::vector<std::reference_wrapper<const Trial>> trials;
  for (const Trial& trial : study.ended()) {
    if (trial.state != TrialState::rejected) trials.emplace_back(trial);
  }
  std::ranges::sort(trials, {}, [](const Trial& trial) { return trial.number; });
  return trials;
}

Records::Records(const Study& study, std::filesystem::path folder, Objective objective,
                 TrainingAt training_at)
    : study_(study),
      folder_(std::move(folder)),
      objective_(std::move(objective)),
      training_at_(std::move(training_at)) {}

Metrics Records::baseline() const { return metrics_of(values_in(study_, baseline_run)); }

DesignResult Records::result_of(const Trial& trial) const {
  const TrainOptions training = training_at_(trial.params);
  DesignResult result{.number = trial.number,
                      .state = trial.state,
                      .design = training.design,
                      .message = trial.message,
                      .seconds = trial.seconds,
                      .samples = training.samples,
                      .params = trial.params,
                      .parent = parent_in(trial)};
  if (trial.state == TrialState::complete) score(result, trial_run(trial.number), trial.metrics);
  return result;
}

DesignResult Records::finalist_of(DesignResult trial, const NamedValues& values) const {
  trial.finalist = true;
  trial.parent = trial.number;
  trial.seconds = values.at("training_seconds") + values.at("scoring_seconds");
  score(trial, finalist_run(trial.number), values);
  return trial;
}

void Records::score(DesignResult& result, const std::string& run, const NamedValues& values) const {
  const std::filesystem::path model = model_path(folder_, run);
  result.validation = metrics_of(values);
  if (const Metrics& metrics = result.validation; !metrics.exits.empty()) {
    result.design.exits = static_cast<int>(metrics.exits.size());
    result.design.exit_threshold = metrics.exit_policy.threshold;
    result.design.exit_rule = metrics.exit_policy.rule;
  } else {
    result.design.exit_threshold.reset();
  }
  result.epochs = values.at("epochs");
  result.stopped_early = values.at("stopped_early") != 0;
  result.score = objective_.score(values);
  result.misses = describe_misses(objective_, values);
  result.model = std::filesystem::exists(model) ? model : "";
}

Candidates Records::trials_with_models() const {
  Candidates candidates;
  for (const Trial& trial : finished_trials(study_)) {
    const bool has_model = trial.state == TrialState::complete &&
                           std::filesystem::exists(model_path(folder_, trial_run(trial.number)));
    // A journal that was cut back may favour a trial whose model is gone.
    if (has_model || study_.note(finalist_run(trial.number)))
      candidates.add(result_of(trial), trial.metrics);
  }
  return candidates;
}

Candidates Records::with_finalists() const {
  const NamedValues retired = values_in(study_, retired_note);
  const Candidates trials = trials_with_models();
  Candidates candidates;
  for (std::size_t index = 0; index < trials.results.size(); ++index) {
    const DesignResult& trial = trials.results[index];
    const std::string run = finalist_run(trial.number);
    const NamedValues longer = values_in(study_, run);
    if (!longer.empty() && !retired.contains(run) &&
        std::filesystem::exists(model_path(folder_, run))) {
      candidates.add(finalist_of(trial, longer), longer);
    }
    if (!trial.model.empty()) candidates.add(trial, trials.values[index]);
  }
  return candidates;
}

ExploreSummary Records::summary(const Goal& goal) const {
  const NamedValues baseline = values_in(study_, baseline_run);
  const Lengths lengths = lengths_in(study_);
  ExploreSummary summary{.goal = goal,
                         .settings = study_.settings(),
                         .baseline = metrics_of(baseline),
                         .baseline_scale = lengths.baseline_scale,
                         .baseline_epochs = baseline.at("epochs"),
                         .epochs_cut = lengths.cut,
                         .seconds = study_.seconds()};
  summary.settings.insert(study_.environment().begin(), study_.environment().end());
  summary.limits = limits_of(goal, summary.baseline);
  for (const Trial& trial : finished_trials(study_)) {
    const DesignResult& result = summary.trials.emplace_back(result_of(trial));
    const NamedValues longer = values_in(study_, finalist_run(trial.number));
    if (!longer.empty()) summary.finalists.push_back(finalist_of(result, longer));
  }
  summary.rejected = static_cast<int>(study_.ended().size() - summary.trials.size());

  const Candidates candidates = with_finalists();
  for (const int index : to_report(objective_, candidates.values)) {
    DesignResult result = candidates.results[index];
    if (const auto test = study_.note(test_note(result))) result.test = metrics_of(*test);
    if (result.feasible()) {
      summary.front.push_back(std::move(result));
    } else {
      summary.nearest_miss = std::move(result);
    }
  }
  if (!summary.front.empty()) summary.best = summary.front.front();
  return summary;
}

void score_reported(const Registry& registry, ExploreSummary& summary, const EvaluationSet& test,
                    EvaluateOptions options, const ProgressCallback& progress,
                    const std::function<void(const DesignResult&, const Metrics&)>& on_scored) {
  const auto add_test = [&](DesignResult& result) {
    if (result.test) return;
    options.samples = result.samples;
    Metrics metrics = evaluate(registry, load_model(result.model), test, options, progress);
    metrics.latency_cycles = result.validation.latency_cycles;
    metrics.device_load = result.validation.device_load;
    result.test = metrics;
    if (on_scored) on_scored(result, metrics);
  };
  std::ranges::for_each(summary.front, add_test);
  if (summary.nearest_miss) add_test(*summary.nearest_miss);
  if (summary.best) summary.best = summary.front.front();
}

}  // namespace bnnopt::exploration
