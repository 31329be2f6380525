#pragma once

#include <filesystem>

#include "bnnopt/flow/explore.hpp"

namespace bnnopt::exploration {

/// The lengths of a study's training runs. They may be fractions.
struct Epochs {
  /// For the uncompressed network and for finalists.
  double full = 0;
  double trial = 0;
  /// Whether a time budget has made either shorter.
  bool cut = false;
};

/// Trains the networks of one search.
class Runner {
 public:
  Runner(const Registry& registry, const Splits& splits, const ExploreOptions& options)
      : registry_(registry), splits_(splits), options_(options) {}

  /// What the options ask for. Under a time budget, it times a few steps and cuts that to fit.
  /// Throws `Error` if that would leave the uncompressed network next to untrained.
  [[nodiscard]] Epochs plan(const Model& network, const Design& uncompressed,
                            const ProgressCallback& progress) const;

  struct Run {
    /// Its epochs and its seed give way to those below.
    TrainOptions training;
    /// With 0 the network is only calibrated and scored.
    double epochs = 0;
    Seed seed = 0;
    /// How many runs share the threads.
    int workers = 1;
    std::filesystem::path model;
  };
  /// Trains `start` and saves the model. Returns its validation metrics, with "epochs",
  /// "training_seconds" and "scoring_seconds". `progress` sees one stage for all of that.
  [[nodiscard]] NamedValues run(const Model& start, const Run& run,
                                const ProgressCallback& progress) const;

 private:
  [[nodiscard]] TrainSummary train_for(const Model& start, TrainOptions options, double epochs,
                                       const ProgressCallback& progress) const;

  const Registry& registry_;
  const Splits& splits_;
  const ExploreOptions& options_;
};

}  // namespace bnnopt::exploration
