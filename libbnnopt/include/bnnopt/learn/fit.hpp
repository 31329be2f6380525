#pragma once

#include <cstdint>
#include <string>

#include "bnnopt/base/progress.hpp"
#include "bnnopt/data/dataset.hpp"
#include "bnnopt/ir/model.hpp"
#include "bnnopt/learn/recipe.hpp"
#include "bnnopt/learn/trainer.hpp"
#include "bnnopt/passes/prune.hpp"

namespace bnnopt {

struct FitOptions {
  Recipe recipe;
  /// Reached gradually, along a cubic ramp that ends well before the run does.
  PruneOptions prune;
  /// For initial weights, the order of the images, augmentation and dropout.
  Seed seed = 0;
  Execution execution;
};

struct FitSummary {
  Model model;
  /// Mean over the last epoch.
  double loss = 0;
  std::int64_t images = 0;
  double seconds = 0;
  /// `Trainer::platform()`.
  std::string platform;
};

/// Throws the `Error` that `fit` would throw before its first step.
void validate(const Model& model, const Dataset& data, const FitOptions& options);

/// Trains `model` on all of `data`. An untrained model first gets fresh weights and takes its
/// preprocessing and class names from the data; a trained one goes on from its weights, and what is
/// pruned stays pruned. The temperature is reset to 1. Throws `Error` if training diverges.
[[nodiscard]] FitSummary fit(const TrainerFactory& backend, Model model, const Dataset& data,
                             const FitOptions& options, const ProgressCallback& progress = {});

/// Throws `Error` unless the images have the model's input shape and its number of classes.
void require_match(const Model& model, const Dataset& data);

}  // namespace bnnopt
