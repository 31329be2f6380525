#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <string>

#include "bnnopt/base/progress.hpp"
#include "bnnopt/data/dataset.hpp"
#include "bnnopt/ir/model.hpp"
#include "bnnopt/learn/recipe.hpp"
#include "bnnopt/learn/trainer.hpp"
#include "bnnopt/passes/prune.hpp"

namespace bnnopt {

/// Shares of a run at which it may be given up.
inline constexpr std::array milestones{0.25, 0.5};
/// For each milestone, the share of the latest training images that were misclassified.
using MilestoneErrors = std::array<double, milestones.size()>;

/// What may end a run before its epochs do. The learning rate and the pruning then run their whole
/// course in fewer steps, so the model is complete either way.
struct Cutoffs {
  /// A run that this cuts short does not repeat exactly.
  double seconds = std::numeric_limits<double>::infinity();
  /// Above one of these, the rest of the run takes an eighth of its steps.
  MilestoneErrors hopeless{1, 1};
};

/// Lets a run that was cancelled or killed go on where it was, to the same bits.
struct Checkpointing {
  /// None if empty. A file of another run, or a damaged one, is ignored and replaced. It outlasts
  /// the run, so delete it once you have saved the model.
  std::filesystem::path file;
  /// Between two checkpoints; more if writing them would take over a hundredth of the time. There
  /// is also one on cancelling. With 0, there is one after every step.
  double seconds = 10;
  /// Any text that changes with the data. If empty, a checksum is computed when it is first needed.
  std::string data_checksum;
};

struct FitOptions {
  Recipe recipe;
  /// Reached gradually, well before the run ends. On the way, cost-aware pruning lets pruned
  /// weights grow back where they are in demand. A rate of 0 leaves what is pruned as it is.
  PruneOptions prune;
  /// A teacher's probabilities as [images, classes], if any; see `classification_loss`.
  std::shared_ptr<const Tensor> soft_targets;
  Cutoffs cutoffs;
  Checkpointing checkpoint;
  /// See `TrainerOptions`.
  WeightTypes weight_types;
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
  /// The part of `seconds` that earlier calls took, if this one went on from their checkpoint.
  double resumed_seconds = 0;
  MilestoneErrors errors{};
  /// Whether the run was found hopeless.
  bool stopped_early = false;
  /// `Trainer::platform()`.
  std::string platform;
};

/// Throws the `Error` that `fit` would throw before its first step.
void validate(const Model& model, const Dataset& data, const FitOptions& options);

/// Trains `model` on all of `data`. An untrained model first gets fresh weights and takes its
/// preprocessing and class names from the data; a trained one goes on from its weights.
/// The temperature is reset to 1. Throws `Error` if training diverges.
[[nodiscard]] FitSummary fit(const TrainerFactory& backend, Model model, const Dataset& data,
                             const FitOptions& options, const ProgressCallback& progress = {});

/// Throws `Error` unless the images have the model's input shape and its number of classes.
void require_match(const Model& model, const Dataset& data);

}  // namespace bnnopt
