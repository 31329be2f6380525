#pragma once

#include <memory>
#include <string>

#include "bnnopt/flow/design.hpp"
#include "bnnopt/flow/evaluate.hpp"
#include "bnnopt/learn/fit.hpp"

namespace bnnopt {

struct TrainOptions {
  Design design;
  Recipe recipe;
  /// To distil from a teacher: its `soft_targets` for the training images.
  std::shared_ptr<const Tensor> soft_targets;
  Cutoffs cutoffs;
  Checkpointing checkpoint;
  /// Whether to fit a temperature on the validation images.
  bool calibrate = true;
  /// See `CalibrationOptions`.
  double exit_margin = default_exit_margin;
  int samples = default_samples;
  int ece_bins = default_ece_bins;
  Seed seed = 0;
  /// Its precision is that of training. Validation runs in f32.
  Execution execution;
  /// Names in the registry, or empty for its first.
  std::string trainer;
  std::string evaluator;
};

struct TrainSummary : FitSummary {
  Metrics validation;
};

/// How `train` scores a model.
[[nodiscard]] EvaluateOptions evaluate_options(const TrainOptions& options);

/// Sets the temperature and the exit policy of `model` as `options` ask, and scores it, as `train`
/// does at its end.
[[nodiscard]] Metrics assess(const Registry& registry, Model& model, const EvaluationSet& set,
                             const TrainOptions& options, const ProgressCallback& progress = {});

/// What `teacher` has to teach about each of `images`. They serve any number of students.
[[nodiscard]] std::shared_ptr<const Tensor> soft_targets(const Registry& registry, Model teacher,
                                                         const Dataset& images,
                                                         const EvaluateOptions& options = {},
                                                         const ProgressCallback& progress = {});

/// Trains one design of `network` on `splits.train`, then calibrates and scores it on
/// `splits.validation`. Bad options and impossible designs throw before the first step.
[[nodiscard]] TrainSummary train(const Registry& registry, Model network, const Splits& splits,
                                 const TrainOptions& options = {},
                                 const ProgressCallback& progress = {});

}  // namespace bnnopt
