#pragma once

#include <filesystem>
#include <optional>

#include "bnnopt/flow/explore.hpp"

namespace bnnopt::exploration {

/// The training of a baseline, a trial or a finalist. With the data, it is all that a job needs.
struct Run {
  Model start;
  /// With 0 epochs the network is only calibrated and scored.
  TrainOptions training;
  /// The accelerator, if its latency is to be estimated.
  std::optional<PlanOptions> plan;
  /// How many runs share the threads that it would otherwise have alone.
  int sharers = 1;
};

/// Trains, and saves the model as `model`. Returns its validation metrics, with "epochs",
/// "workers", "stopped_early", "training_seconds", "scoring_seconds" and its milestone errors.
/// `progress` sees one stage for all of that.
[[nodiscard]] NamedValues perform(const Registry& registry, const Splits& splits, Run run,
                                  const std::filesystem::path& model,
                                  const ProgressCallback& progress);

/// The seconds that an epoch takes, from training for a few steps and for about `seconds`.
[[nodiscard]] double time_epoch(const Registry& registry, const Model& network,
                                const Splits& splits, TrainOptions training, double seconds,
                                const ProgressCallback& progress);

}  // namespace bnnopt::exploration
