#include "flow/explore/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <system_error>
#include <utility>

#include "bnnopt/base/files.hpp"
#include "bnnopt/ir/builder.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "flow/explore/goal.hpp"
#include "flow/explore/ranking.hpp"

namespace bnnopt::exploration {

namespace {

// Of a time budget.
constexpr double max_finalist_share = 0.3;
// Estimates of time are stretched by this, since the machine's load changes.
constexpr double time_margin = 1.15;

double epoch_seconds(const NamedValues& run) {
  return time_margin * run.at("training_seconds") / run.at("epochs");
}

double scoring_seconds(const NamedValues& run) { return time_margin * run.at("scoring_seconds"); }

// A file that stays does not warrant ending the search.
void discard(const std::filesystem::path& model) {
  std::error_code ignored;
  std::filesystem::remove(model, ignored);
}

void discard_all_but(const std::set<int>& kept, const Candidates& trials) {
  for (int index = 0; index < std::ssize(trials.results); ++index) {
    if (!kept.contains(index)) discard(trials.results[index].model);
  }
}

}  // namespace

Search::Search(const Registry& registry, const Splits& splits, const ExploreOptions& options,
               const Designs& designs, Study& study, const ProgressCallback& progress)
    : registry_(registry),
      splits_(splits),
      options_(options),
      designs_(designs),
      study_(study),
      runner_(registry, splits, options),
      pace_(study, options.minutes, progress),
      trials_(options.minutes ? options.trials : options.trials.value_or(default_trials)) {}

ExploreSummary Search::run(const Model& network) {
  const auto resumed_trials = static_cast<int>(finished_trials(study_).size());
  plan(network);
  if (trials_) {
    pace_.expect((study_.note(baseline_run) || network.trained ? 0 : epochs_.full) +
                 std::max(*trials_ - resumed_trials, 0) * epochs_.trial +
                 std::min(options_.finalists, *trials_) * epochs_.full);
  }

  const Metrics baseline = train_baseline(network);
  const OptimizerSetup setup = study_.setup().value_or(OptimizerSetup{
      designs_.space(),
      objective_of(options_.goal, baseline, network.graph.classes(), designs_.costs()),
      options_.training.seed});
  if (!study_.setup()) study_.define(setup);
  const Records records(study_, options_.folder, setup.objective,
                        [&](const NamedValues& params) { return designs_.at(params); });

  const Model parent = options_.warm_start ? load_model(model_path(options_.folder, baseline_run))
                                           : initialize(network, options_.training.seed);
  const StopReason reason = run_trials(records, setup, parent, baseline);
  train_finalists(records);
  ExploreSummary summary = report(records);
  summary.resumed_trials = resumed_trials;
  summary.exhausted = reason == StopReason::exhausted;
  pace_.finish();
  return summary;
}

void Search::plan(const Model& network) {
  if (const auto planned = study_.note(epochs_note)) {
    epochs_ = {planned->at("full"), planned->at("trial")};
  } else {
    epochs_ = runner_.plan(network, designs_.uncompressed(), pace_.step("timing the network"));
  }
}

Metrics Search::train_baseline(const Model& network) {
  if (const auto known = study_.note(baseline_run)) return metrics_of(*known);
  const double epochs = network.trained ? 0 : epochs_.full;
  TrainOptions training = options_.training;
  training.design = designs_.uncompressed();
  const NamedValues values = runner_.run(network,
                                         {.training = training,
                                          .epochs = epochs,
                                          .seed = options_.training.seed,
                                          .model = model_path(options_.folder, baseline_run)},
                                         pace_.step("the uncompressed network", epochs));
  // Only now, so that a study that stopped before this is planned anew for its new budget.
  study_.add_note(epochs_note,
                  {{"full", epochs_.full}, {"trial", epochs_.trial}, {"cut", epochs_.cut}});
  study_.add_note(baseline_run, values);
  pace_.advance(epochs);
  return metrics_of(values);
}

StopReason Search::run_trials(const Records& records, const OptimizerSetup& setup,
                              const Model& parent, const Metrics& baseline) {
  const Objective& objective = setup.objective;
  const auto executor = make_local_executor(
      options_.workers, [&](const Trial& trial, const ProgressCallback& progress) {
        return runner_.run(parent,
                           {.training = designs_.at(trial.params),
                            .epochs = epochs_.trial,
                            .seed = derive_seed(options_.training.seed, "trial", trial.number),
                            .workers = options_.workers,
                            .model = model_path(options_.folder, trial_run(trial.number))},
                           progress);
      });
  double spared_seconds = 0;
  ProgressCallback step;
  const auto look_ahead = [&] {
    const Candidates trials = records.trials_with_models();
    discard_all_but(contenders(objective, loose_floor(baseline), trials.values), trials);
    spared_seconds = finalist_seconds(objective, trials) + test_seconds(objective, trials);
    const std::string of = trials_ ? fmt::format(" of {}", *trials_) : "";
    step = pace_.step(fmt::format("{}{} trials done", finished_trials(study_).size(), of),
                      epochs_.trial);
  };
  look_ahead();

  const OptimizeOptions how{
      .trials = trials_,
      .first_guesses = designs_.first_guesses(limits_of(options_.goal, baseline)),
      .screen = [&](const NamedValues& params) { return designs_.screen(parent, params); },
      .on_trial =
          [&](const Trial& trial) {
            pace_.advance(epochs_.trial);
            look_ahead();
            if (options_.on_result) options_.on_result(records.result_of(trial));
          }};
  const auto optimizer = registry_.optimizers.get(options_.optimizer)(setup);
  const StopReason reason = optimize(study_, *optimizer, *executor, how, [&](const Progress& part) {
    return step(part) && pace_.seconds_left() > spared_seconds;
  });
  pace_.require_not_cancelled();
  return reason;
}

void Search::train_finalists(const Records& records) {
  const Candidates trials = records.trials_with_models();
  const std::vector<int> chosen =
      choose_finalists(records.objective(), trials.values, options_.finalists);
  const double spared_seconds = test_seconds(records.objective(), trials);
  for (auto left = std::ssize(chosen); const int index : chosen) {
    const DesignResult& trial = trials.results[index];
    const NamedValues& timing = trials.values[index];
    const auto epochs_in = [&](double seconds) {
      return (seconds - scoring_seconds(timing)) / epoch_seconds(timing);
    };
    // Its share of the time, or more if that would be shorter than its trial was.
    const double seconds = pace_.seconds_left() - spared_seconds;
    const double epochs =
        std::min(epochs_.full, std::max(epochs_in(seconds / left--), epochs_.trial));
    if (!study_.note(finalist_run(trial.number)) && epochs <= epochs_in(seconds)) {
      train_finalist(records, trial, epochs, spared_seconds);
    }
    pace_.advance(epochs_.full);
  }

  // A trial budget ignores the finalists of a smaller one, so that its result has no history.
  NamedValues retired;
  for (int index = 0; index < std::ssize(trials.results) && !options_.minutes; ++index) {
    const std::string run = finalist_run(trials.results[index].number);
    if (study_.note(run) && std::ranges::count(chosen, index) == 0) retired[run] = 1;
  }
  if (retired != study_.note(retired_note).value_or(NamedValues{})) {
    study_.add_note(retired_note, retired);
  }
}

void Search::train_finalist(const Records& records, const DesignResult& trial, double epochs,
                            double spared_seconds) {
  const std::string name = finalist_run(trial.number);
  const Model start = load_model(trial.model);
  // The model is scaled and pruned already, and stays so.
  TrainOptions training = designs_.at(trial.params);
  training.design.scale = training.design.depth = 1;
  training.design.prune = 0;
  const ProgressCallback step = pace_.step(fmt::format("finalist {}", trial.number), epochs_.full);
  NamedValues values;
  DesignResult result{.number = trial.number,
                      .state = TrialState::failed,
                      .design = trial.design,
                      .finalist = true,
                      .samples = trial.samples,
                      .params = trial.params};
  try {
    values = runner_.run(
        start,
        {.training = training,
         .epochs = epochs,
         .seed = derive_seed(options_.training.seed, "finalist", trial.number),
         .model = model_path(options_.folder, name)},
        [&](const Progress& part) { return step(part) && pace_.seconds_left() > spared_seconds; });
    result = records.finalist_of(trial, values);
  } catch (const Cancelled&) {
    pace_.require_not_cancelled();
    return;
  } catch (const SearchFault&) {
    throw;
  } catch (const Error& error) {
    result.message = error.what();
  }
  study_.add_note(name, values);
  if (options_.on_result) options_.on_result(result);
}

ExploreSummary Search::report(const Records& records) {
  ExploreSummary summary = records.summary(options_.goal);
  if (!splits_.test.labelled.empty()) {
    score_reported(registry_, summary, splits_.test, evaluate_options(options_.training),
                   pace_.step("scoring the test images"),
                   [&](const DesignResult& result, const Metrics& metrics) {
                     study_.add_note(test_note(result), values_of(metrics));
                   });
  }
  const std::filesystem::path best_model = options_.folder / "best.bnn";
  if (summary.best) {
    write_file(best_model, read_file(summary.best->model));
  } else {
    // An earlier call may have had a winner among its finalists.
    discard(best_model);
  }
  summary.seconds = study_.seconds();
  return summary;
}

double Search::finalist_seconds(const Objective& objective, const Candidates& trials) const {
  double seconds = 0;
  for (const int index : choose_finalists(objective, trials.values, options_.finalists)) {
    const NamedValues& timing = trials.values[index];
    seconds += epochs_.full * epoch_seconds(timing) + scoring_seconds(timing);
  }
  return std::min(seconds, max_finalist_share * pace_.budget_seconds());
}

double Search::test_seconds(const Objective& objective, const Candidates& trials) const {
  double sum = 0;
  double slowest = 0;
  for (const int index : to_report(objective, trials.values)) {
    sum += scoring_seconds(trials.values[index]);
    slowest = std::max(slowest, scoring_seconds(trials.values[index]));
  }
  // The next run to end may add a design to the front. For a whole front, so may each finalist.
  const int newcomers =
      1 + (objective.whole_front ? std::min<int>(options_.finalists, trials.values.size()) : 0);
  return (sum + newcomers * slowest) * splits_.test.labelled.size() /
         splits_.validation.labelled.size();
}

}  // namespace bnnopt::exploration
