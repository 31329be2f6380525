#include "flow/explore/lengths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/checked_cast.hpp"
#include "bnnopt/base/error.hpp"

namespace bnnopt::exploration {

namespace {

// Shares of a time budget.
constexpr double baseline_share = 0.15;
constexpr double share_of_one_trial = 0.025;
constexpr double share_of_all_trials = 0.5;
// In fewer steps a network does not recover from pruning, however small the data set.
constexpr double least_trial_steps = 300;
// In fewer steps a network stays close to guessing, and a floor below it would admit anything.
constexpr double least_baseline_steps = 50;

// Where time alone decides.
constexpr double longest_baseline_epochs = 40;
constexpr double longest_baseline_steps = 2000;
constexpr double trials_per_finalist = 5;
constexpr double most_finalists = 16;
// A design may be this much quicker than the baseline before it ends ahead of its time.
constexpr double greatest_speed_up = 3;
// With fewer epochs to spend, a well trained narrow network beats a barely trained wide one.
constexpr double least_budget_epochs = 200;

void for_each_field(auto& lengths, auto&& visit) {
  visit("baseline_scale", lengths.baseline_scale);
  visit("baseline_epochs", lengths.baseline.epochs);
  visit("baseline_seconds", lengths.baseline.seconds);
  visit("trial_epochs", lengths.trial.epochs);
  visit("trial_seconds", lengths.trial.seconds);
  visit("finalist_epochs", lengths.finalist.epochs);
  visit("finalist_seconds", lengths.finalist.seconds);
  visit("epoch_seconds", lengths.epoch_seconds);
  visit("cut", lengths.cut);
}

Lengths asked_for(const ExploreOptions& options, int images, double epochs_per_step) {
  const double full = epochs_of(options.training.recipe, images);
  const double brief = std::clamp(std::ceil(least_trial_steps * epochs_per_step), full / 5, full);
  return {.baseline = {full},
          .trial = {options.trial_epochs.value_or(options.warm_start ? brief : full)},
          .finalist = {full}};
}

Lengths cut_to_fit(Lengths lengths, const ExploreOptions& options, double budget, bool trained) {
  lengths.trial.seconds =
      budget * std::max(share_of_one_trial,
                        share_of_all_trials / std::max(options.trials.value_or(1000), 3));
  // From random weights, trials can only reach the floor if they run as long as the baseline.
  const bool alike = !options.warm_start && !options.trial_epochs;
  lengths.baseline.seconds = alike ? lengths.trial.seconds : baseline_share * budget;
  const auto is_cut = [&](const Length& run) { return lengths.typical_epochs(run) < run.epochs; };
  lengths.cut = is_cut(lengths.trial) || (!trained && is_cut(lengths.baseline));
  return lengths;
}

// Halving must leave a range of scales to search, and must pay.
void narrow_to_fit(Lengths& lengths, double budget, double least_scale,
                   const EpochTimer& time_epoch) {
  while (budget < least_budget_epochs * lengths.epoch_seconds &&
         lengths.baseline_scale >= 4 * least_scale) {
    const double seconds = time_epoch(lengths.baseline_scale / 2);
    if (3 * seconds > lengths.epoch_seconds) return;
    lengths.baseline_scale /= 2;
    lengths.epoch_seconds = seconds;
  }
}

// More time buys both more trials and longer ones. All get equal time, so that the small designs,
// which need the most epochs, get the most.
Lengths fill_time(Lengths lengths, double budget, double epochs_per_step) {
  const double longest =
      std::max(longest_baseline_epochs, longest_baseline_steps * epochs_per_step);
  const double budget_epochs = budget / lengths.epoch_seconds;
  const double trial =
      std::min({std::max(std::sqrt(budget_epochs) / 7, least_trial_steps * epochs_per_step),
                share_of_one_trial * budget_epochs, longest / greatest_speed_up});
  const auto lasting = [&](double epochs) {
    return Length{greatest_speed_up * epochs, epochs * lengths.epoch_seconds};
  };
  lengths.baseline = {longest, baseline_share * budget};
  lengths.trial = lasting(trial);
  lengths.finalist = lasting(trials_per_finalist * trial);
  return lengths;
}

}  // namespace

int Lengths::finalists(const ExploreOptions& options) const {
  if (options.finalists) return *options.finalists;
  if (!options.minutes || std::isinf(finalist.seconds)) return default_finalists;
  const double count = finalist_share * *options.minutes * 60 / finalist.seconds;
  return static_cast<int>(std::round(std::clamp(count, 1.0, most_finalists)));
}

double Lengths::typical_epochs(const Length& length) const {
  return epoch_seconds > 0 ? std::min(length.epochs, length.seconds / epoch_seconds)
                           : length.epochs;
}

NamedValues values_of(const Lengths& lengths) {
  NamedValues values;
  for_each_field(lengths, [&](const char* name, double value) {
    if (std::isfinite(value)) values[name] = value;
  });
  return values;
}

Lengths lengths_of(const NamedValues& values) {
  Lengths lengths;
  for_each_field(lengths, [&]<class Field>(const char* name, Field& field) {
    if (values.contains(name)) field = checked_cast<Field>(values.at(name));
  });
  return lengths;
}

Lengths plan_lengths(const ExploreOptions& options, int images, bool trained,
                     const EpochTimer& time_epoch) {
  const Recipe& recipe = options.training.recipe;
  const double epochs_per_step = std::min(1.0, 1.0 * recipe.batch_size / images);
  Lengths lengths = asked_for(options, images, epochs_per_step);
  if (!options.minutes) return lengths;

  const double budget = *options.minutes * 60;
  lengths.epoch_seconds = time_epoch(1);
  if (options.trials || recipe.epochs || options.trial_epochs || !options.warm_start) {
    lengths = cut_to_fit(lengths, options, budget, trained);
  } else {
    if (!trained) narrow_to_fit(lengths, budget, options.space.scale.low, time_epoch);
    lengths = fill_time(lengths, budget, epochs_per_step);
  }

  const double least_seconds =
      std::min(lengths.baseline.epochs, least_baseline_steps * epochs_per_step) *
      lengths.epoch_seconds;
  if (!trained && lengths.baseline.seconds < least_seconds) {
    throw Error(fmt::format(
        "minutes is {}, too few to train the baseline here; use {:.3g} or more, or start from a "
        "trained model",
        *options.minutes, 1.3 * *options.minutes * least_seconds / lengths.baseline.seconds));
  }
  return lengths;
}

}  // namespace bnnopt::exploration
