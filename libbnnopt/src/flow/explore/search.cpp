#include "flow/explore/search.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <span>
#include <utility>

#include "bnnopt/base/files.hpp"
#include "flow/explore/goal.hpp"
#include "flow/explore/ranking.hpp"
#include "flow/explore/runs.hpp"
#include "flow/explore/space.hpp"

namespace bnnopt::exploration {

namespace {

// Estimates of time are stretched by this, since the machine's load changes.
constexpr double time_margin = 1.15;
constexpr double cluster_run_share = 0.8;
constexpr double probe_share = 0.005;
constexpr double longest_probe_seconds = 2;

// What a step of a trial would have taken with all threads.
double seconds_alone(const NamedValues& trial, const char* step) {
  return trial.at(step) / trial.at("workers");
}

double scoring_seconds(const NamedValues& trial) {
  return time_margin * seconds_alone(trial, "scoring_seconds");
}

std::optional<int> trial_budget(const ExploreOptions& options, const SearchSpace& space) {
  if (options.trials || options.minutes) return options.trials;
  const auto points = count_designs(space);
  return points && *points <= most_default_trials ? static_cast<int>(*points) : default_trials;
}

}  // namespace

Search::Search(const Registry& registry, const Splits& splits, const ExploreOptions& options,
               Study& study, int workers, const ProgressCallback& progress)
    : registry_(registry),
      splits_(splits),
      options_(options),
      study_(study),
      workers_(registry, splits, options, study, workers),
      pace_(study, options.minutes, progress) {}

ExploreSummary Search::run(Designs designs) {
  workers_.require_ready();
  discard_partial_files(options_.folder);
  const auto resumed_trials = static_cast<int>(finished_trials(study_).size());
  trials_ = trial_budget(options_, designs.space());
  lengths_ = plan(designs);
  finalists_ = lengths_.finalists(options_);
  if (lengths_.baseline_scale < 1) {
    designs = Designs(designs.network(), options_, lengths_.baseline_scale);
  }
  if (trials_) {
    const bool has_baseline = study_.note(baseline_run) || designs.network().trained;
    pace_.expect((has_baseline ? 0 : lengths_.baseline.epochs) +
                 std::max(*trials_ - resumed_trials, 0) * lengths_.trial.epochs +
                 std::min(finalists_, *trials_) * lengths_.finalist.epochs);
  }

  const Metrics baseline = train_baseline(designs);
  const OptimizerSetup setup = set_up(designs, baseline);
  const Records records(study_, options_.folder, setup.objective,
                        [&](const NamedValues& params) { return designs.at(params); });
  Trials trials(registry_, splits_, options_, designs, lengths_, records);
  // What an earlier call left of the same time budget is too little to be of use.
  const NamedValues budget{{"minutes", options_.minutes.value_or(0)},
                           {"trials", trials_.value_or(0)},
                           {"finalists", finalists_}};
  StopReason reason = StopReason::stopped;
  if (!options_.minutes || study_.note(spent_note) != budget) {
    reason = run_trials(trials, records, setup,
                        designs.first_guesses(limits_of(options_.goal, baseline)));
    train_finalists(trials, records);
    if (options_.minutes) study_.add_note(spent_note, budget);
  }
  discard_working_files(options_.folder, study_);
  ExploreSummary summary = report(records);
  summary.resumed_trials = resumed_trials;
  summary.exhausted = reason == StopReason::exhausted;
  pace_.finish();
  return summary;
}

Lengths Search::plan(const Designs& designs) {
  if (study_.note(baseline_run)) return lengths_in(study_);
  const double seconds = std::min(probe_share * pace_.budget_seconds(), longest_probe_seconds);
  return plan_lengths(options_, splits_.train.size(), designs.network().trained, [&](double scale) {
    TrainOptions training = designs.baseline();
    training.design.scale = scale;
    return time_epoch(registry_, designs.network(), splits_, training, seconds,
                      pace_.step("timing the network"));
  });
}

Metrics Search::train_baseline(const Designs& designs) {
  if (const auto known = study_.note(baseline_run)) return metrics_of(*known);
  const double epochs = designs.network().trained ? 0 : lengths_.baseline.epochs;
  Run run{designs.network(), designs.baseline()};
  run.training.recipe.epochs = epochs;
  run.training.cutoffs.seconds = lengths_.baseline.seconds;
  const NamedValues values =
      workers_.perform_here(baseline_run, std::move(run), pace_.step("the baseline", epochs));
  // Only now, so that a study that stopped before this is planned anew for its new budget.
  study_.add_note(lengths_note, values_of(lengths_));
  study_.add_note(baseline_run, values);
  discard(checkpoint_path(options_.folder, baseline_run));
  pace_.advance(epochs);
  return metrics_of(values);
}

OptimizerSetup Search::set_up(const Designs& designs, const Metrics& baseline) {
  const OptimizerSetup setup = study_.setup().value_or(
      OptimizerSetup{designs.space(),
                     objective_of(options_.goal, baseline, designs.network().graph.classes(),
                                  designs.costs(baseline)),
                     options_.training.seed});
  if (setup.space != designs.space()) {
    throw Error(
        fmt::format("'{}' holds a study with other dimensions; go back to those, or choose another "
                    "folder",
                    options_.folder.string()));
  }
  if (!study_.setup()) study_.define(setup);
  return setup;
}

StopReason Search::run_trials(Trials& trials, const Records& records, const OptimizerSetup& setup,
                              std::vector<NamedValues> first_guesses) {
  double reserved_seconds = 0;
  ProgressCallback step;
  const auto look_ahead = [&] {
    const std::set<int> kept = trials.models_to_keep();
    const Candidates all = records.trials_with_models();
    for (const DesignResult& trial : all.results) {
      if (!kept.contains(trial.number)) discard(trial.model);
    }
    reserved_seconds = finalist_seconds(setup.objective, all) + test_seconds(setup.objective, all);
    const std::string of = trials_ ? fmt::format(" of {}", *trials_) : "";
    step = pace_.step(fmt::format("{}{} trials done", finished_trials(study_).size(), of),
                      lengths_.trial.epochs);
  };
  look_ahead();
  const auto is_due = [&](int number) { return !trials_ || number < *trials_; };
  const bool has_trials_left =
      is_due(study_.started()) || std::ranges::any_of(study_.pending(), is_due, &Trial::number);
  if (pace_.seconds_left() <= reserved_seconds) return StopReason::stopped;
  if (has_trials_left) trials.prepare(pace_.step("asking the baseline"));

  const auto executor =
      workers_.executor(workers_.count(), trial_run,
                        [&, sharers = workers_.sharers(workers_.count())](const Trial& trial) {
                          return trials.run_of(trial, sharers);
                        });
  const OptimizeOptions how{.trials = trials_,
                            .first_guesses = std::move(first_guesses),
                            .follow_up = std::bind_front(&Trials::follow_up, &trials),
                            .screen = std::bind_front(&Trials::screen, &trials),
                            .on_trial = [&](const Trial& trial) {
                              pace_.advance(lengths_.trial.epochs);
                              discard(checkpoint_path(options_.folder, trial_run(trial.number)));
                              look_ahead();
                              if (options_.on_result) options_.on_result(records.result_of(trial));
                            }};
  const auto optimizer = registry_.optimizers.get(options_.optimizer)(setup);
  const StopReason reason = optimize(study_, *optimizer, *executor, how, [&](const Progress& part) {
    return step(part) && pace_.seconds_left() > reserved_seconds;
  });
  pace_.require_not_cancelled();
  return reason;
}

void Search::train_finalists(Trials& trials, const Records& records) {
  const Candidates all = records.trials_with_models();
  const std::vector<int> chosen = finalists_among(records.objective(), all);
  const double reserved_seconds = test_seconds(records.objective(), all);
  const std::vector<int> due = untrained(chosen, all);
  for (std::span<const int> left = due; !left.empty();) {
    const auto count = std::min<std::size_t>(workers_.count(), left.size());
    const double rest = pace_.seconds_left() - reserved_seconds;
    const double waves = static_cast<double>(left.size()) / static_cast<double>(count);
    // On a cluster a smaller wave gets no more cores, and jobs must be queued and started.
    const double share =
        workers_.are_a_cluster() ? cluster_run_share * rest / std::ceil(waves) : rest / waves;
    const int sharers = workers_.sharers(static_cast<int>(count));
    std::vector<DesignResult> together;
    double seconds = 0;
    for (const int index : left.first(count)) {
      // Its share of the time, or more if that would be shorter than its trial was.
      const NamedValues& timing = all.values[index];
      const double own = std::max(share - sharers * scoring_seconds(timing),
                                  sharers * seconds_alone(timing, "training_seconds"));
      if (own <= 0 || own > rest) continue;
      together.push_back(all.results[index]);
      seconds = std::max(seconds, own);
    }
    if (!together.empty()) {
      trials.prepare(pace_.step("asking the baseline"));
      train_side_by_side(trials, records, together, seconds);
    }
    pace_.advance(static_cast<double>(count) * lengths_.finalist.epochs);
    left = left.subspan(count);
  }

  // A trial budget ignores the finalists of a smaller one, so that its result has no history. A
  // study that was ever timed cannot repeat anyway, and keeps them all.
  const bool is_timed = options_.minutes || study_.note(spent_note) || lengths_.epoch_seconds > 0;
  NamedValues retired;
  for (int index = 0; index < std::ssize(all.results) && !is_timed; ++index) {
    const std::string run = finalist_run(all.results[index].number);
    if (study_.note(run) && std::ranges::count(chosen, index) == 0) retired[run] = 1;
  }
  if (retired != study_.note(retired_note).value_or(NamedValues{})) {
    study_.add_note(retired_note, retired);
  }
}

void Search::train_side_by_side(const Trials& trials, const Records& records,
                                const std::vector<DesignResult>& finalists, double seconds) {
  const Length length{lengths_.finalist.epochs, seconds};
  const auto count = static_cast<int>(finalists.size());
  const auto executor = workers_.executor(count, finalist_run, [&](const Trial& trial) {
    return trials.finalist_run_of(trial, length);
  });
  std::vector<int> numbers;
  for (const DesignResult& trial : finalists) {
    executor->start({.number = trial.number, .params = trial.params, .plan = {{"finalist", 1}}});
    numbers.push_back(trial.number);
  }
  const ProgressCallback step =
      pace_.step(fmt::format("finalist {}", fmt::join(numbers, ", ")), count * length.epochs);
  // A run keeps to its seconds, but a cluster's queue does not.
  const auto goes_on = [&](const Progress& part) {
    return step(part) && (!workers_.are_a_cluster() || pace_.seconds_left() > 0);
  };
  while (const std::optional<Trial> ended = executor->wait(goes_on)) {
    study_.add_note(finalist_run(ended->number), ended->metrics);
    discard(checkpoint_path(options_.folder, finalist_run(ended->number)));
    DesignResult result = records.result_of(*ended);
    if (ended->state == TrialState::complete) result = records.finalist_of(result, ended->metrics);
    result.finalist = true;
    if (options_.on_result) options_.on_result(result);
  }
  pace_.require_not_cancelled();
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

std::vector<int> Search::finalists_among(const Objective& objective,
                                         const Candidates& trials) const {
  std::vector<int> chosen;
  for (const int index : choose_finalists(objective, trials.values, finalists_)) {
    const auto is_twin = [&](int other) {
      return are_twins(trials.results[index].params, trials.results[other].params);
    };
    if (std::ranges::none_of(chosen, is_twin)) chosen.push_back(index);
  }
  return chosen;
}

std::vector<int> Search::untrained(std::vector<int> finalists, const Candidates& trials) const {
  std::erase_if(finalists, [&](int index) {
    return study_.note(finalist_run(trials.results[index].number)).has_value();
  });
  return finalists;
}

double Search::finalist_seconds(const Objective& objective, const Candidates& trials) const {
  double seconds = 0;
  const std::vector<int> due = untrained(finalists_among(objective, trials), trials);
  for (const int index : due) {
    const NamedValues& timing = trials.values[index];
    // A trial that was only scored has no epochs.
    const double epoch_seconds =
        timing.at("epochs") > 0 ? seconds_alone(timing, "training_seconds") / timing.at("epochs")
                                : lengths_.epoch_seconds;
    seconds +=
        scoring_seconds(timing) +
        std::min(time_margin * lengths_.finalist.epochs * epoch_seconds, lengths_.finalist.seconds);
  }
  const int together = std::clamp(static_cast<int>(due.size()), 1, workers_.count());
  seconds *= static_cast<double>(workers_.sharers(together)) / together;
  // A resumed study shares out only the time that is new.
  return std::min(seconds, finalist_share * (study_.note(spent_note) ? pace_.call_seconds()
                                                                     : pace_.budget_seconds()));
}

double Search::test_seconds(const Objective& objective, const Candidates& trials) const {
  double sum = 0;
  double slowest = 0;
  for (const int index : to_report(objective, trials.values)) {
    if (!study_.note(test_note(trials.results[index])))
      sum += scoring_seconds(trials.values[index]);
    slowest = std::max(slowest, scoring_seconds(trials.values[index]));
  }
  // The next run to end may add a design to the front. For a whole front, so may each finalist.
  const double newcomers =
      1 + static_cast<double>(objective.whole_front
                                  ? untrained(finalists_among(objective, trials), trials).size()
                                  : 0);
  return (sum + newcomers * slowest) * splits_.test.labelled.size() /
         splits_.validation.labelled.size();
}

}  // namespace bnnopt::exploration
