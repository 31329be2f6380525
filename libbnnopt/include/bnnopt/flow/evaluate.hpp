#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bnnopt/analysis/split.hpp"
#include "bnnopt/base/progress.hpp"
#include "bnnopt/data/dataset.hpp"
#include "bnnopt/ir/model.hpp"
#include "bnnopt/learn/calibrate.hpp"
#include "bnnopt/learn/execution.hpp"
#include "bnnopt/learn/metrics.hpp"
#include "bnnopt/plugin/registry.hpp"
#include "bnnopt/search/trial.hpp"

namespace bnnopt {

/// What a model is scored on.
struct EvaluationSet {
  Dataset labelled;
  /// The training data's mean and deviation, which the noise for aPE takes on.
  Preprocessing noise_like;
  Seed noise_seed = 0;
  /// Images of another kind, for `Metrics::ood_auroc` and `ood_fpr95`. May be empty.
  Dataset out_of_distribution;
};

/// A data set, divided for training, for choosing among designs, and for reporting.
struct Splits {
  Dataset train;
  EvaluationSet validation;
  /// Has no images if the data has no test split.
  EvaluationSet test;
};

/// Undivided data is `divided`. Unless it has validation images, holds out `validation_images` of
/// the training images; see `hold_out`. They are the same whatever
/// a run's seed, so a model that is trained again has never seen them.
[[nodiscard]] Splits make_splits(const Data& data, int validation_images = 0);

/// `make_splits(data).test`, for data that need not have a training split.
[[nodiscard]] EvaluationSet test_set(const Data& data);

struct EvaluateOptions {
  int samples = default_samples;
  int ece_bins = default_ece_bins;
  /// For the dropout masks.
  Seed seed = 0;
  Execution execution;
  /// A name in the registry, or empty for its first.
  std::string evaluator;
};

/// One exit of a network that has several.
struct ExitMetrics {
  /// Of its own samples, on all images.
  double accuracy = 0;
  double ece = 0;
  /// Of its samples and those of the exits before it, on all images.
  double ensemble_accuracy = 0;
  double ensemble_ece = 0;
  /// For an image that leaves here.
  std::int64_t flop = 0;
  std::int64_t flop_cached = 0;
  /// Of the labelled images, those that it answers.
  double share = 0;

  bool operator==(const ExitMetrics&) const = default;
};

/// All follow the model's exit policy.
struct Metrics {
  /// Labelled images, and as many noise images.
  int images = 0;
  double accuracy = 0;
  double ece = 0;
  /// Average predictive entropy on Gaussian noise, in nats. Higher is better.
  double ape = 0;
  double nll = 0;
  double brier = 0;
  /// Means over the labelled images, since some may leave early.
  std::int64_t flop = 0;
  std::int64_t flop_cached = 0;
  /// Only from a search whose cost is latency: the estimated cycles, and `Forecast::load`.
  std::optional<std::int64_t> latency_cycles;
  std::optional<double> device_load;
  /// How well entropy tells the out-of-distribution images from the labelled ones.
  std::optional<double> ood_auroc;
  /// The share of them that pass the entropy threshold which passes 95% of the labelled ones.
  std::optional<double> ood_fpr95;
  /// Between the prediction and the dropout masks, in nats: on the labelled images and on noise.
  std::optional<double> mutual_information;
  std::optional<double> noise_mutual_information;

  /// 95% intervals, by the names of the fields above. They cover the draw of the images, and not
  /// that of another training run.
  std::map<std::string, Interval> intervals;
  /// The figures above are at this temperature.
  std::optional<double> temperature;
  /// The same figures at a temperature of 1, that is without calibration.
  NamedValues raw;

  /// For a reliability diagram: `default_ece_bins` equal bins of confidence.
  std::vector<ConfidenceBin> reliability;
  /// The `entropy_histogram` of the labelled images, and that of the noise.
  std::vector<int> clean_entropies;
  std::vector<int> noise_entropies;

  /// Empty for a network with one exit.
  std::vector<ExitMetrics> exits;
  ExitPolicy exit_policy;
  /// The accuracy of always answering with the commonest class.
  double majority = 0;

  bool operator==(const Metrics&) const = default;
};

/// All of `metrics` as a study stores it. A plain figure has the name of its field.
[[nodiscard]] NamedValues values_of(const Metrics& metrics);
/// The reverse. It ignores other names.
[[nodiscard]] Metrics metrics_of(const NamedValues& values);

/// Throws the `Error` that `evaluate` would throw before it starts.
void validate(const Registry& registry, const Model& model, const EvaluationSet& set,
              const EvaluateOptions& options);

/// Scores `model` as it is.
[[nodiscard]] Metrics evaluate(const Registry& registry, const Model& model,
                               const EvaluationSet& set, const EvaluateOptions& options = {},
                               const ProgressCallback& progress = {});

/// Sets the temperature and the exit policy of `model` from `set`, and scores it there.
[[nodiscard]] Metrics calibrate(const Registry& registry, Model& model, const EvaluationSet& set,
                                const EvaluateOptions& options = {},
                                const CalibrationOptions& calibration = {},
                                const ProgressCallback& progress = {});

}  // namespace bnnopt
