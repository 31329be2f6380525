#include "bnnopt/flow/explore.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "bnnopt/base/threads.hpp"
#include "bnnopt/base/version.hpp"
#include "flow/explore/goal.hpp"
#include "flow/explore/search.hpp"
#include "flow/explore/settings.hpp"
#include "flow/explore/space.hpp"

namespace bnnopt {

namespace {

void validate_budgets(const ExploreOptions& options) {
  const auto require = [](std::string_view name, std::optional<double> value, bool may_be_zero,
                          double most) {
    if (!value || ((*value > 0 || (may_be_zero && *value == 0)) && *value <= most)) return;
    throw Error(fmt::format("{} is {}; use {} 0 and at most {}", name, *value,
                            may_be_zero ? "at least" : "more than", most));
  };
  require("trials", options.trials, false, 100'000);
  require("minutes", options.minutes, false, 1'000'000);
  require("trial-epochs", options.trial_epochs, false, 100'000);
  require("finalists", options.finalists, true, 1'000);
  validate(CalibrationOptions{.exit_margin = options.training.exit_margin}, 1);
}

// Throws what training and scoring `model` would, and returns what their results depend on.
Settings validate_backends(const Registry& registry, const Model& model, const Splits& splits,
                           const ExploreOptions& options) {
  const TrainOptions& training = options.training;
  static_cast<void>(registry.optimizers.get(options.optimizer));
  validate(model, splits.train, {.recipe = training.recipe, .execution = training.execution});
  validate(registry, model, splits.validation, evaluate_options(training));
  if (!splits.test.labelled.empty()) {
    validate(registry, model, splits.test, evaluate_options(training));
  }
  if (options.goal.cost == CostMetric::latency) {
    PlanOptions plan = options.plan;
    plan.samples =
        options.space.samples ? static_cast<int>(options.space.samples->low) : training.samples;
    validate(plan, model.graph.exits());
  }
  const auto trainer = registry.trainers.get(training.trainer)(
      model.graph, {.batch_size = std::min(training.recipe.batch_size, splits.train.size()),
                    .execution = training.execution});
  return {{"version", std::string(version())},
          {"platform", trainer->platform()},
          {"threads", std::to_string(resolve_threads(training.execution.threads))}};
}

}  // namespace

ExploreOptions explore_options(Preset preset) {
  if (preset == Preset::standard) return {};
  if (preset == Preset::dac23) {
    return {.goal = {.strategy = Strategy::s2, .default_cap = false},
            .space = {.prune = {0, 0},
                      .scale = {1, 1},
                      .dropout = {0.125, 0.5},
                      .bayes_layers = Range{1, 1},
                      .exits = Range{1, std::numeric_limits<double>::infinity()},
                      .exit_threshold = Range{exit_thresholds.front(), 1},
                      .dropout_step = 0.125},
            .stop_early = false,
            .finalists = 0,
            .optimizer = "grid"};
  }
  constexpr Range paper_range{0.05, 0.95};
  return {.goal = {.cost = CostMetric::flop},
          .space = {paper_range, paper_range, paper_range},
          .training = {.design = {.pruning = Pruning::uniform, .mask_unit = MaskUnit::element},
                       .calibrate = false},
          .warm_start = false,
          .distil = false,
          .stop_early = false,
          .finalists = 0};
}

ExploreSummary explore(const Registry& registry, const Model& network, const Splits& splits,
                       const ExploreOptions& options, const ProgressCallback& progress) {
  validate_budgets(options);
  exploration::validate(options.goal, network.graph.classes());
  const exploration::Designs designs(network, options);
  const Model baseline = before_training(network, designs.baseline().design);
  Settings environment = validate_backends(registry, baseline, splits, options);
  const int workers = exploration::count_workers(registry, baseline.graph, options);
  environment["workers"] = std::to_string(workers);
  environment["executor"] = options.executor;
  environment.insert(options.labels.begin(), options.labels.end());

  Study study(options.folder,
              exploration::settings_of(registry, network, splits, options, designs.space()),
              environment);
  return exploration::Search(registry, splits, options, study, workers, progress).run(designs);
}

ExploreSummary read_study(const std::filesystem::path& folder, const std::optional<Goal>& goal) {
  const auto study = Study::read(folder);
  const auto& setup = study->setup();
  const auto baseline = study->note(exploration::baseline_run);
  if (!setup || !baseline) {
    throw Error(fmt::format("the study in '{}' has scored no network yet; run its search further",
                            folder.string()));
  }
  try {
    const TrainOptions fixed = exploration::training_in(study->settings());
    const exploration::Records records(
        *study, folder,
        goal ? exploration::objective_of(*goal, metrics_of(*baseline), setup->objective)
             : setup->objective,
        [&](const NamedValues& params) { return exploration::with_params(fixed, params); });
    return records.summary(
        goal.value_or(exploration::goal_in(study->settings(), setup->objective)));
  } catch (const std::out_of_range&) {
    throw Error(
        fmt::format("the study in '{}' lacks a setting or a figure; restore its journal, or name "
                    "the folder of a search",
                    folder.string()));
  }
}

std::filesystem::path baseline_model(const std::filesystem::path& folder) {
  return exploration::model_path(folder, exploration::baseline_run);
}

void add_test_scores(const Registry& registry, ExploreSummary& summary, const EvaluationSet& test,
                     EvaluateOptions options, const ProgressCallback& progress) {
  exploration::require_test_data(summary.settings, test.labelled);
  const TrainOptions fixed = exploration::training_in(summary.settings);
  options.ece_bins = fixed.ece_bins;
  options.seed = fixed.seed;
  exploration::score_reported(registry, summary, test, std::move(options), progress);
}

}  // namespace bnnopt
