#include "bnnopt/flow/train.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/learn/loss.hpp"
#include "bnnopt/learn/predictor.hpp"

namespace bnnopt {

namespace {

CalibrationOptions calibration_of(const TrainOptions& options) {
  return {options.calibrate, options.design.exit_threshold, options.design.exit_rule,
          options.exit_margin};
}

}  // namespace

EvaluateOptions evaluate_options(const TrainOptions& options) {
  return {.samples = options.samples,
          .ece_bins = options.ece_bins,
          .seed = options.seed,
          .execution = {.threads = options.execution.threads},
          .evaluator = options.evaluator};
}

Metrics assess(const Registry& registry, Model& model, const EvaluationSet& set,
               const TrainOptions& options, const ProgressCallback& progress) {
  return calibrate(registry, model, set, evaluate_options(options), calibration_of(options),
                   progress);
}

std::shared_ptr<const Tensor> soft_targets(const Registry& registry, Model teacher,
                                           const Dataset& images, const EvaluateOptions& options,
                                           const ProgressCallback& progress) {
  if (!teacher.trained) throw Error("the teacher is untrained; name a trained model");
  require_match(teacher, images);
  const auto& features = images.description().feature_names;
  if (!teacher.feature_names.empty() && !features.empty() && teacher.feature_names != features) {
    throw Error(fmt::format("the teacher has the features {}; give those columns, in that order",
                            fmt::join(teacher.feature_names, ", ")));
  }
  teacher.temperature *= distillation_temperature;
  teacher.exit_policy = {};
  Predictor predictor(registry.evaluators.get(options.evaluator), teacher,
                      {options.samples, options.execution});
  return std::make_shared<const Tensor>(predictor.probabilities(
      preprocessed(images, teacher.preprocessing), {.seed = options.seed}, progress));
}

TrainSummary train(const Registry& registry, Model network, const Splits& splits,
                   const TrainOptions& options, const ProgressCallback& progress) {
  Model model = before_training(std::move(network), options.design);
  const EvaluateOptions scoring = evaluate_options(options);
  validate(registry, model, splits.validation, scoring);
  validate(calibration_of(options), model.graph.exits());
  // The splits know the statistics that `fit` would otherwise measure for each design anew.
  if (!model.trained && model.preprocessing.mean.empty())
    model.preprocessing = splits.validation.noise_like;

  const FitOptions fitting{.recipe = options.recipe,
                           .prune = {options.design.prune, options.design.pruning},
                           .soft_targets = options.soft_targets,
                           .cutoffs = options.cutoffs,
                           .checkpoint = options.checkpoint,
                           .seed = options.seed,
                           .execution = options.execution};
  TrainSummary summary{fit(registry.trainers.get(options.trainer), std::move(model), splits.train,
                           fitting, progress)};
  summary.validation = assess(registry, summary.model, splits.validation, options, progress);
  return summary;
}

}  // namespace bnnopt
