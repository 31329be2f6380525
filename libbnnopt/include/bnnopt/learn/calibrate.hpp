#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "bnnopt/analysis/cost.hpp"
#include "bnnopt/base/tensor.hpp"
#include "bnnopt/learn/early_exit.hpp"

namespace bnnopt {

// `logits` are `Predictor::logits`, on data that the model was not trained on.

/// The temperature, from 1/20 to 20, under which the mean of the samples in `answers`, or of all,
/// gives `labels` the highest likelihood.
[[nodiscard]] double fit_temperature(const Tensor& logits, std::span<const int> labels,
                                     std::span<const Answer> answers = {});

/// How a model does under one exit policy and temperature.
struct PolicyScore {
  ExitPolicy policy;
  double temperature = 1;
  double accuracy = 0;
  double ece = 0;
  /// The mean over the images.
  std::int64_t flop_cached = 0;
};

[[nodiscard]] PolicyScore score_policy(const Tensor& logits, std::span<const int> labels,
                                       const Cost& cost, const ExitPolicy& policy,
                                       double temperature);

inline constexpr double default_exit_margin = 0.001;
/// What early exits may add to the ECE, where the threshold is chosen.
inline constexpr double exit_ece_margin = 0.005;
/// Fewer cannot show that a threshold does no harm, and no image then leaves early.
inline constexpr int least_images_to_choose_exits = 1000;

/// What to set of a trained model.
struct CalibrationOptions {
  bool fits_temperature = true;
  /// What is unset is chosen: the cheapest rule and the cheapest of `exit_thresholds` that keep
  /// within the margins of the ensemble rule and a threshold of 1.
  std::optional<double> exit_threshold;
  std::optional<ExitRule> exit_rule;
  /// The accuracy that a chosen threshold may lose, as a fraction.
  double exit_margin = default_exit_margin;
};

/// Throws `Error` if an option is out of range for a network with this many exits.
void validate(const CalibrationOptions& options, int exits);

/// The temperature and the exit policy that `options` ask for. `temperature` is the model's.
[[nodiscard]] PolicyScore choose_calibration(const Tensor& logits, std::span<const int> labels,
                                             const Cost& cost, double temperature,
                                             const CalibrationOptions& options);

}  // namespace bnnopt
