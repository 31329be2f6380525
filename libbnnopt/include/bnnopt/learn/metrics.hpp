#pragma once

#include <span>
#include <vector>

#include "bnnopt/base/tensor.hpp"
#include "bnnopt/learn/early_exit.hpp"

namespace bnnopt {

// `probabilities` is [images, classes] throughout, with at least one image.

inline constexpr int default_ece_bins = 10;

/// Throws `Error` unless `bins` is from 1 to 10,000.
void require_ece_bins(int bins);

/// Share of the images whose likeliest class is their label. A tie goes to the first class.
[[nodiscard]] double accuracy(const Tensor& probabilities, std::span<const int> labels);

/// Top-label expected calibration error over `bins` equal bins (HEART'25, Eq. 5). A confidence of
/// 1 belongs to the last bin.
[[nodiscard]] double expected_calibration_error(const Tensor& probabilities,
                                                std::span<const int> labels,
                                                int bins = default_ece_bins);

struct ConfidenceBin {
  int images = 0;
  /// Means over those images, or 0 if there are none.
  double confidence = 0;
  double accuracy = 0;

  bool operator==(const ConfidenceBin&) const = default;
};

/// The bins of `expected_calibration_error`, from the least confident.
[[nodiscard]] std::vector<ConfidenceBin> reliability(const Tensor& probabilities,
                                                     std::span<const int> labels,
                                                     int bins = default_ece_bins);

/// Mean negative log-likelihood in nats. A probability counts as at least 1e-12.
[[nodiscard]] double negative_log_likelihood(const Tensor& probabilities,
                                             std::span<const int> labels);

/// Mean over the images of the squared distance to the one-hot label.
[[nodiscard]] double brier_score(const Tensor& probabilities, std::span<const int> labels);

/// Each image's predictive entropy in nats.
[[nodiscard]] std::vector<double> entropies(const Tensor& probabilities);

/// Their mean (HEART'25, Eq. 6). On Gaussian noise it is aPE.
[[nodiscard]] double average_entropy(const Tensor& probabilities);

inline constexpr int entropy_bins = 20;

/// How many images fall in each of `entropy_bins` equal bins of entropy, from 0 to ln(classes).
[[nodiscard]] std::vector<int> entropy_histogram(const Tensor& probabilities);

/// The chance that a random one of `positives` exceeds a random one of `negatives`, with ties
/// counting half: the area under the ROC curve.
[[nodiscard]] double auroc(std::span<const double> negatives, std::span<const double> positives);

struct Interval {
  double low = 0;
  double high = 0;

  bool operator==(const Interval&) const = default;
};

/// A figure, and a 95% interval for what it would be on endless images of the same kind.
struct Measurement {
  double value = 0;
  Interval interval;
};

/// With Wilson's interval.
[[nodiscard]] Measurement measure_accuracy(const Tensor& probabilities,
                                           std::span<const int> labels);
/// Chance gaps in the bins add up, so ECE is too high on average. Its interval allows for that, and
/// reaches further down than up.
[[nodiscard]] Measurement measure_ece(const Tensor& probabilities, std::span<const int> labels,
                                      int bins = default_ece_bins);
[[nodiscard]] Measurement measure_nll(const Tensor& probabilities, std::span<const int> labels);
[[nodiscard]] Measurement measure_brier(const Tensor& probabilities, std::span<const int> labels);
/// The mean of values that cannot be negative, with a normal interval.
[[nodiscard]] Measurement measure_mean(std::span<const double> values);
/// With DeLong's interval.
[[nodiscard]] Measurement measure_auroc(std::span<const double> negatives,
                                        std::span<const double> positives);
/// The share of `unfamiliar` at or below the least threshold that passes 95% of `familiar`. The
/// interval allows for the error of the threshold too.
[[nodiscard]] Measurement measure_fpr95(std::span<const double> familiar,
                                        std::span<const double> unfamiliar);

/// For each image, the entropy of its prediction less the mean entropy of its samples: the part of
/// the uncertainty that comes from the masks. The arguments are those of `mean_probabilities`.
[[nodiscard]] std::vector<double> mutual_informations(const Tensor& logits, double temperature,
                                                      std::span<const Answer> answers = {});

}  // namespace bnnopt
