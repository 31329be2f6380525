#include "flow/explore/runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "bnnopt/base/threads.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "bnnopt/search/executor.hpp"
#include "flow/explore/goal.hpp"

namespace bnnopt::exploration {

namespace {

using Clock = std::chrono::steady_clock;

// Shares of a time budget. Most trials are narrower than the network, and so quicker.
constexpr double probe_share = 0.005;
constexpr double baseline_share = 0.2;
constexpr double share_of_one_trial = 0.025;
constexpr double share_of_all_trials = 0.5;
// In fewer steps a network does not recover from pruning, however small the data set.
constexpr double least_trial_steps = 300;
// In fewer steps a network stays close to guessing, and a floor below it would admit anything.
constexpr double least_baseline_steps = 50;
constexpr double longest_probe_seconds = 2;
// Of a run's progress.
constexpr double training_share = 0.9;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Two significant digits, rounded down.
double shortened(double length) {
  const double power = std::pow(10, 1 - std::floor(std::log10(length)));
  return length >= 10 ? std::floor(length) : std::floor(length * power) / power;
}

}  // namespace

Epochs Runner::plan(const Model& network, const Design& uncompressed,
                    const ProgressCallback& progress) const {
  const Recipe& recipe = options_.training.recipe;
  const double epochs_per_step = std::min(1.0, 1.0 * recipe.batch_size / splits_.train.size());
  const auto trial_after = [&](double full) {
    const double brief = std::max(full / 5, std::ceil(least_trial_steps * epochs_per_step));
    return options_.warm_start ? std::min(brief, full) : full;
  };
  Epochs epochs{1.0 * recipe.epochs, trial_after(recipe.epochs)};

  if (options_.minutes) {
    const double budget = *options_.minutes * 60;
    const double trial_share = std::max(
        share_of_one_trial, share_of_all_trials / std::max(options_.trials.value_or(1000), 3));
    // From random weights, trials can only reach the floor if they run as long as the baseline.
    const bool alike = !options_.warm_start && !options_.trial_epochs;
    const double full_share = alike ? trial_share : baseline_share;
    const double least_epochs =
        network.trained ? 0 : std::min(epochs.full, least_baseline_steps * epochs_per_step);

    // The first step pays for setting up, so timing starts after it.
    std::optional<std::pair<Clock::time_point, double>> first;
    double epoch_seconds = 0;
    const auto least_budget = [&] { return least_epochs * epoch_seconds / full_share; };
    const auto time_steps = [&](const Progress& step) {
      if (step.stage != "training" || !progress({})) return false;
      if (!first) first.emplace(Clock::now(), step.fraction);
      const double seconds = seconds_since(first->first);
      const double done = (step.fraction - first->second) * recipe.epochs;
      if (done > 0) epoch_seconds = seconds / done;
      // One slow step is no ground for a refusal.
      const bool goes_on = seconds < probe_share * budget || least_budget() > budget;
      return done == 0 || (goes_on && seconds < longest_probe_seconds);
    };
    TrainOptions training = options_.training;
    training.design = uncompressed;
    try {
      static_cast<void>(train(registry_, network, splits_, training, time_steps));
    } catch (const Cancelled&) {
      report(progress, {});
    }
    if (least_budget() > budget) {
      throw Error(
          fmt::format("minutes is {}, too few to train the uncompressed network here; use {} or "
                      "more, or start from a trained model",
                      *options_.minutes, shortened(1.3 * least_budget() / 60)));
    }
    const auto cut = [&](double wanted, double share) {
      if (wanted * epoch_seconds <= share * budget) return wanted;
      epochs.cut = true;
      return shortened(share * budget / epoch_seconds);
    };
    epochs.full = cut(epochs.full, full_share);
    if (!options_.trial_epochs) epochs.trial = cut(trial_after(epochs.full), trial_share);
  }
  epochs.trial = options_.trial_epochs.value_or(epochs.trial);
  return epochs;
}

TrainSummary Runner::train_for(const Model& start, TrainOptions options, double epochs,
                               const ProgressCallback& progress) const {
  if (epochs == 0) {
    TrainSummary summary{{.model = before_training(start, options.design)}};
    const EvaluateOptions scoring = evaluate_options(options);
    summary.validation =
        options.calibrate
            ? calibrate(registry_, summary.model, splits_.validation, scoring, progress)
            : evaluate(registry_, summary.model, splits_.validation, scoring, progress);
    return summary;
  }
  // A fraction of an epoch is whole epochs over a random part of the images.
  options.recipe.epochs = static_cast<int>(std::ceil(epochs));
  std::vector<int> images(splits_.train.size());
  std::iota(images.begin(), images.end(), 0);
  Random(derive_seed(options.seed, "part")).shuffle(images);
  const auto kept = std::lround(splits_.train.size() * (epochs / options.recipe.epochs));
  images.resize(std::clamp<long>(options.recipe.batch_size, kept, splits_.train.size()));
  std::ranges::sort(images);
  const Splits part{.train = splits_.train.subset(images), .validation = splits_.validation};
  return train(registry_, start, part, options, progress);
}

NamedValues Runner::run(const Model& start, const Run& run,
                        const ProgressCallback& progress) const {
  const auto started = Clock::now();
  TrainOptions options = run.training;
  options.seed = run.seed;
  options.execution.threads = std::max(resolve_threads(options.execution.threads) / run.workers, 1);
  const TrainSummary summary = train_for(start, options, run.epochs, [&](const Progress& part) {
    const double fraction = part.stage == "training" ? training_share * part.fraction
                                                     : std::lerp(training_share, 1, part.fraction);
    return progress({{}, fraction, {}});
  });
  NamedValues values = values_of(summary.validation);
  values["epochs"] = run.epochs;
  values["training_seconds"] = summary.seconds;
  values["scoring_seconds"] = seconds_since(started) - summary.seconds;
  for (const auto& [name, value] : values) {
    if (!std::isfinite(value)) throw Error("training diverged; use a lower learning-rate");
  }
  try {
    save_model(summary.model, run.model);
  } catch (const Error& error) {
    throw SearchFault(error.what());
  }
  return values;
}

}  // namespace bnnopt::exploration
