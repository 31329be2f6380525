#include "flow/explore/runs.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "bnnopt/hardware/forecast.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "bnnopt/search/executor.hpp"
#include "flow/explore/early_stop.hpp"

namespace bnnopt::exploration {

namespace {

using Clock = std::chrono::steady_clock;

// Of a run's progress.
constexpr double training_share = 0.9;
constexpr std::size_t least_timed_steps = 5;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

TrainSummary only_score(const Registry& registry, Model model, const Splits& splits,
                        const TrainOptions& options, const ProgressCallback& progress) {
  TrainSummary summary{{.model = before_training(std::move(model), options.design)}};
  summary.validation = assess(registry, summary.model, splits.validation, options, progress);
  return summary;
}

}  // namespace

NamedValues perform(const Registry& registry, const Splits& splits, Run run,
                    const std::filesystem::path& model, const ProgressCallback& progress) {
  const auto started = Clock::now();
  const TrainOptions& options = run.training;
  const auto as_one_stage = [&](const Progress& part) {
    const double fraction = part.stage == "training" ? training_share * part.fraction
                                                     : std::lerp(training_share, 1, part.fraction);
    return !progress || progress({{}, fraction, {}});
  };
  TrainSummary summary = (options.recipe.epochs == 0 ? only_score : train)(
      registry, std::move(run.start), splits, options, as_one_stage);

  if (run.plan) {
    run.plan->samples = options.samples;
    const Forecast hardware = forecast(summary.model, *run.plan);
    summary.validation.latency_cycles = hardware.estimate.latency_cycles;
    summary.validation.device_load = hardware.load;
  }

  NamedValues values = values_of(summary.validation);
  values["workers"] = run.sharers;
  values["epochs"] = static_cast<double>(summary.images) / splits.train.size();
  values["stopped_early"] = summary.stopped_early ? 1 : 0;
  values["training_seconds"] = summary.seconds;
  values["scoring_seconds"] = seconds_since(started) - (summary.seconds - summary.resumed_seconds);
  add_errors(values, summary.errors);
  for (const auto& [name, value] : values) {
    if (!std::isfinite(value)) throw Error("training diverged; use a lower learning-rate");
  }
  try {
    save_model(summary.model, model);
  } catch (const Error& error) {
    throw SearchFault(error.what());
  }
  return values;
}

double time_epoch(const Registry& registry, const Model& network, const Splits& splits,
                  TrainOptions training, double seconds, const ProgressCallback& progress) {
  // The first step pays for setting up, so timing starts after it.
  std::vector<double> steps;
  std::optional<Clock::time_point> last;
  const auto time_step = [&](const Progress& part) {
    if (part.stage != "training" || !progress({})) return false;
    if (last) seconds -= steps.emplace_back(seconds_since(*last));
    last = Clock::now();
    return seconds > 0 || steps.size() < least_timed_steps;
  };
  training.recipe.epochs = 10'000;
  try {
    static_cast<void>(train(registry, network, splits, training, time_step));
  } catch (const Cancelled&) {
    report(progress, {});
  }
  // The median, since one slow step is no ground for a refusal.
  const auto median = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, median);
  return *median * std::ceil(1.0 * splits.train.size() / training.recipe.batch_size);
}

}  // namespace bnnopt::exploration
