#pragma once

#include <span>
#include <vector>

#include "bnnopt/base/tensor.hpp"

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

/// Mean negative log-likelihood in nats. A probability counts as at least 1e-12.
[[nodiscard]] double negative_log_likelihood(const Tensor& probabilities,
                                             std::span<const int> labels);

/// Mean over the images of the squared distance to the one-hot label.
[[nodiscard]] double brier_score(const Tensor& probabilities, std::span<const int> labels);

/// Each image's predictive entropy in nats.
[[nodiscard]] std::vector<double> entropies(const Tensor& probabilities);

/// Their mean (HEART'25, Eq. 6). On Gaussian noise it is aPE.
[[nodiscard]] double average_entropy(const Tensor& probabilities);

/// The chance that a random one of `positives` exceeds a random one of `negatives`, with ties
/// counting half: the area under the ROC curve.
[[nodiscard]] double auroc(std::span<const double> negatives, std::span<const double> positives);

}  // namespace bnnopt
