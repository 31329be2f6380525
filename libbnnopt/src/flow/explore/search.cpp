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

// A run's name serves for its note in the study and for its model file.
constexpr const char* baseline_run = "baseline";
std::string trial_run(int number) { return fmt::format("trial-{:04}", number); }
std::string finalist_run(int number) { return fmt::format("finalist-{:04}", number); }

double epoch_seconds(const NamedValues& run) {
  return time_margin * run.at("training_seconds") / run.at("epochs");
}

double scoring_seconds(const NamedValues& run) { return time_margin * run.at("scoring_seconds"); }

// A file that stays does not warrant ending the search.
void discard(const std::filesystem::path& model) {
  std::error_code ignored;
  std::filesystem::remove(model, ignored);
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
  ExploreSummary summary{.resumed_trials = static_cast<int>(finished_trials().size())};
  plan(network);
  summary.baseline_epochs = network.trained ? 0 : epochs_.full;
  summary.trial_epochs = epochs_.trial;
  if (trials_) {
    pace_.expect((study_.note(baseline_run) ? 0 : summary.baseline_epochs) +
                 std::max(*trials_ - summary.resumed_trials, 0) * epochs_.trial +
                 std::min(options_.finalists, *trials_) * epochs_.full);
  }

  summary.baseline = train_baseline(network);
  summary.limits = limits_of(options_.goal, summary.baseline);
  setup_ = study_.setup().value_or(OptimizerSetup{
      designs_.space(),
      objective_of(options_.goal, summary.baseline, network.graph.classes(), designs_.costs()),
      options_.training.seed});
  if (!study_.setup()) study_.define(setup_);

  const Model parent = options_.warm_start ? load_model(model_path(baseline_run))
                                           : initialize(network, options_.training.seed);
  summary.exhausted = run_trials(parent, summary.limits) == StopReason::exhausted;
  for (const Trial& trial : finished_trials()) summary.trials.push_back(result_of(trial));
  summary.rejected = static_cast<int>(study_.ended().size() - summary.trials.size());

  std::vector<DesignResult> reported = report_best(train_finalists(trials_with_models()));
  const std::filesystem::path best_model = options_.folder / "best.bnn";
  if (!reported.empty() && reported.front().feasible()) {
    summary.best = reported.front();
    summary.front = std::move(reported);
    write_file(best_model, read_file(summary.front.front().model));
  } else {
    if (!reported.empty()) summary.nearest_miss = reported.front();
    // An earlier call may have had a winner among its finalists.
    discard(best_model);
  }
  summary.seconds = study_.seconds();
  pace_.finish();
  return summary;
}

void Search::plan(const Model& network) {
  if (const auto planned = study_.note("epochs")) {
    epochs_ = {planned->at("full"), planned->at("trial")};
  } else {
    epochs_ = runner_.plan(network, designs_.uncompressed(), pace_.step("timing the network"));
  }
}

Metrics Search::train_baseline(const Model& network) {
  if (const auto known = study_.note(baseline_run)) return metrics_of(*known);
  const double epochs = network.trained ? 0 : epochs_.full;
  const NamedValues values = runner_.run(network,
                                         {.design = designs_.uncompressed(),
                                          .epochs = epochs,
                                          .seed = options_.training.seed,
                                          .model = model_path(baseline_run)},
                                         pace_.step("the uncompressed network", epochs));
  // Only now, so that a study that stopped before this is planned anew for its new budget.
  study_.add_note("epochs", {{"full", epochs_.full}, {"trial", epochs_.trial}});
  study_.add_note(baseline_run, values);
  pace_.advance(epochs);
  return metrics_of(values);
}

StopReason Search::run_trials(const Model& parent, const Limits& limits) {
  const auto executor = make_local_executor(
      options_.workers, [&](const Trial& trial, const ProgressCallback& progress) {
        return runner_.run(parent,
                           {.design = designs_.at(trial.params),
                            .epochs = epochs_.trial,
                            .seed = derive_seed(options_.training.seed, "trial", trial.number),
                            .workers = options_.workers,
                            .model = model_path(trial_run(trial.number))},
                           progress);
      });
  double spared_seconds = 0;
  ProgressCallback step;
  const auto look_ahead = [&] {
    const Candidates candidates = trials_with_models();
    discard_beaten_models(candidates);
    spared_seconds = finalist_seconds(candidates) + test_seconds(candidates);
    const std::string of = trials_ ? fmt::format(" of {}", *trials_) : "";
    step = pace_.step(fmt::format("{}{} trials done", finished_trials().size(), of), epochs_.trial);
  };
  look_ahead();

  const OptimizeOptions how{
      .trials = trials_,
      .first_guesses = designs_.first_guesses(limits),
      .screen = [&](const NamedValues& params) { return designs_.screen(parent, params); },
      .on_trial =
          [&](const Trial& trial) {
            pace_.advance(epochs_.trial);
            look_ahead();
            if (options_.on_result) options_.on_result(result_of(trial));
          }};
  const auto optimizer = registry_.optimizers.get(options_.optimizer)(setup_);
  const StopReason reason = optimize(study_, *optimizer, *executor, how, [&](const Progress& part) {
    return step(part) && pace_.seconds_left() > spared_seconds;
  });
  pace_.require_not_cancelled();
  return reason;
}

void Search::discard_beaten_models(const Candidates& trials) const {
  const std::set<int> kept = contenders(setup_.objective, trials.values);
  for (int index = 0; index < std::ssize(trials.results); ++index) {
    if (!kept.contains(index)) discard(trials.results[index].model);
  }
}

Search::Candidates Search::train_finalists(const Candidates& trials) {
  const std::vector<int> chosen =
      choose_finalists(setup_.objective, trials.values, options_.finalists);
  const double spared_seconds = test_seconds(trials);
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
      train_finalist(trial, epochs, spared_seconds);
    }
    pace_.advance(epochs_.full);
  }

  Candidates candidates;
  const std::set<int> kept = contenders(setup_.objective, trials.values);
  for (int index = 0; index < std::ssize(trials.results); ++index) {
    const DesignResult& trial = trials.results[index];
    // A trial budget ignores the finalists of a smaller one, so that its result has no history.
    const bool counts = options_.minutes || std::ranges::count(chosen, index) > 0;
    const NamedValues longer = study_.note(finalist_run(trial.number)).value_or(NamedValues{});
    if (counts && !longer.empty() && setup_.objective.prefers(longer, trials.values[index])) {
      candidates.add(finalist_of(trial, longer), longer);
    } else if (kept.contains(index)) {
      candidates.add(trial, trials.values[index]);
    }
  }
  return candidates;
}

void Search::train_finalist(const DesignResult& trial, double epochs, double spared_seconds) {
  const std::string name = finalist_run(trial.number);
  const Model start = load_model(trial.model);
  // The model is scaled and pruned already, and stays so.
  Design design = trial.design;
  design.scale = design.depth = 1;
  design.prune = 0;
  const ProgressCallback step = pace_.step(fmt::format("finalist {}", trial.number), epochs_.full);
  NamedValues values;
  DesignResult result{.number = trial.number,
                      .state = TrialState::failed,
                      .design = trial.design,
                      .finalist = true};
  try {
    values = runner_.run(
        start,
        {.design = design,
         .epochs = epochs,
         .seed = derive_seed(options_.training.seed, "finalist", trial.number),
         .model = model_path(name)},
        [&](const Progress& part) { return step(part) && pace_.seconds_left() > spared_seconds; });
    result = finalist_of(trial, values);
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

// The one place that reads the test images. All choices have been made by now.
std::vector<DesignResult> Search::report_best(const Candidates& candidates) {
  std::vector<DesignResult> reported;
  for (const int index : to_report(setup_.objective, candidates.values)) {
    DesignResult& result = reported.emplace_back(candidates.results[index]);
    if (splits_.test.labelled.empty()) continue;
    const std::string name = "test-" + result.model.stem().string();
    std::optional<NamedValues> values = study_.note(name);
    if (!values) {
      values = values_of(evaluate(registry_, load_model(result.model), splits_.test,
                                  evaluate_options(options_.training),
                                  pace_.step("scoring the test images")));
      study_.add_note(name, *values);
    }
    result.test = metrics_of(*values);
  }
  return reported;
}

std::vector<Trial> Search::finished_trials() const {
  std::vector<Trial> trials = study_.ended();
  std::erase_if(trials, [](const Trial& trial) { return trial.state == TrialState::rejected; });
  std::ranges::sort(trials, {}, &Trial::number);
  return trials;
}

Search::Candidates Search::trials_with_models() const {
  Candidates candidates;
  for (const Trial& trial : finished_trials()) {
    DesignResult result = result_of(trial);
    // A journal that was cut back may favour a trial whose model is gone.
    if (!result.model.empty() || study_.note(finalist_run(trial.number))) {
      candidates.add(std::move(result), trial.metrics);
    }
  }
  return candidates;
}

DesignResult Search::result_of(const Trial& trial) const {
  DesignResult result{trial.number, trial.state, designs_.at(trial.params), trial.message,
                      trial.seconds};
  if (trial.state == TrialState::complete) score(result, trial_run(trial.number), trial.metrics);
  return result;
}

DesignResult Search::finalist_of(DesignResult trial, const NamedValues& values) const {
  trial.finalist = true;
  trial.seconds = values.at("training_seconds") + values.at("scoring_seconds");
  score(trial, finalist_run(trial.number), values);
  return trial;
}

void Search::score(DesignResult& result, const std::string& run, const NamedValues& values) const {
  result.validation = metrics_of(values);
  result.score = setup_.objective.score(values);
  result.misses = describe_misses(setup_.objective, values);
  result.model = std::filesystem::exists(model_path(run)) ? model_path(run) : "";
}

std::filesystem::path Search::model_path(const std::string& run) const {
  return options_.folder / "models" / (run + ".bnn");
}

double Search::finalist_seconds(const Candidates& candidates) const {
  double seconds = 0;
  for (const int index :
       choose_finalists(setup_.objective, candidates.values, options_.finalists)) {
    const NamedValues& timing = candidates.values[index];
    seconds += epochs_.full * epoch_seconds(timing) + scoring_seconds(timing);
  }
  return std::min(seconds, max_finalist_share * pace_.budget_seconds());
}

double Search::test_seconds(const Candidates& candidates) const {
  double sum = 0;
  double slowest = 0;
  for (const int index : to_report(setup_.objective, candidates.values)) {
    sum += scoring_seconds(candidates.values[index]);
    slowest = std::max(slowest, scoring_seconds(candidates.values[index]));
  }
  // The next run to end may add a design to the front.
  return (sum + slowest) * splits_.test.labelled.size() / splits_.validation.labelled.size();
}

}  // namespace bnnopt::exploration
