#include "bnnopt/learn/metrics.hpp"

#include <fmt/format.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/argmax.hpp"
#include "bnnopt/base/error.hpp"
#include "bnnopt/learn/predictor.hpp"

namespace bnnopt {

namespace {

// Of the standard normal distribution, for 95%.
constexpr double z = 1.959964;

// `score(probabilities, label)` of each image.
std::vector<double> scores(const Tensor& probabilities, std::span<const int> labels, auto&& score) {
  if (labels.empty() || probabilities.dims().size() != 2 ||
      probabilities.dim(0) != std::ssize(labels)) {
    throw Error(fmt::format(
        "a metric needs one row of probabilities for each of the {} labels, and at least one",
        labels.size()));
  }
  std::vector<double> result(labels.size());
  for (int image = 0; image < probabilities.dim(0); ++image) {
    if (labels[image] < 0 || labels[image] >= probabilities.dim(1)) {
      throw Error(fmt::format("image {} has the label {}, but there are {} classes", image,
                              labels[image], probabilities.dim(1)));
    }
    result[image] = score(probabilities.row(image), labels[image]);
  }
  return result;
}

double is_right(std::span<const float> row, int label) { return argmax(row) == label ? 1 : 0; }

double entropy_of(std::span<const float> row) {
  double entropy = 0;
  for (const double probability : row) {
    if (probability > 0) entropy -= probability * std::log(probability);
  }
  return entropy;
}

double count_of(std::span<const double> values) { return static_cast<double>(values.size()); }

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / count_of(values);
}

double variance_of_mean(std::span<const double> values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares / std::max(count_of(values) - 1, 1.0) / count_of(values);
}

Measurement fraction(double value, double below, double above) {
  return {value, {std::max(value - below, 0.0), std::min(value + above, 1.0)}};
}

Interval wilson(double share, double count) {
  const double weight = z * z / count;
  const double middle = (share + weight / 2) / (1 + weight);
  const double reach = std::sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight);
  return {std::clamp(middle - reach, 0.0, share), std::clamp(middle + reach, share, 1.0)};
}

int bin_of(double position, int bins) {
  return std::clamp(static_cast<int>(position * bins), 0, bins - 1);
}

// Sums over the images of one bin of confidence. An image's gap is its rightness less its
// confidence.
struct BinSums {
  int images = 0;
  double right = 0;
  double gaps = 0;
  double squared_gaps = 0;
};

std::vector<BinSums> bin_sums(const Tensor& probabilities, std::span<const int> labels, int bins) {
  require_ece_bins(bins);
  const std::vector<double> right = scores(probabilities, labels, is_right);
  std::vector<BinSums> sums(bins);
  for (int image = 0; image < probabilities.dim(0); ++image) {
    const double confidence = std::ranges::max(probabilities.row(image));
    const double gap = right[image] - confidence;
    BinSums& bin = sums[bin_of(confidence, bins)];
    ++bin.images;
    bin.right += right[image];
    bin.gaps += gap;
    bin.squared_gaps += gap * gap;
  }
  return sums;
}

std::vector<double> sorted(std::span<const double> values) {
  if (values.empty()) throw Error("telling two kinds of image apart needs images of both kinds");
  std::vector<double> result(values.begin(), values.end());
  std::ranges::sort(result);
  return result;
}

// For each of `values`, the share of `others` below it, with ties counting half.
std::vector<double> placements(std::span<const double> values, std::span<const double> others) {
  const std::vector<double> ordered = sorted(others);
  std::vector<double> result;
  for (const double value : values) {
    const std::span<const double> ties = std::ranges::equal_range(ordered, value);
    const auto below = static_cast<double>(ties.data() - ordered.data());
    result.push_back((below + count_of(ties) / 2) / count_of(ordered));
  }
  return result;
}

}  // namespace

Measurement measure_mean(std::span<const double> values) {
  if (values.empty()) throw Error("a mean needs at least one image");
  const double mean = mean_of(values);
  const double reach = z * std::sqrt(variance_of_mean(values));
  return {mean, {std::min(std::max(mean - reach, 0.0), mean), mean + reach}};
}

Measurement measure_accuracy(const Tensor& probabilities, std::span<const int> labels) {
  const std::vector<double> right = scores(probabilities, labels, is_right);
  const double share = mean_of(right);
  return {share, wilson(share, count_of(right))};
}

double accuracy(const Tensor& probabilities, std::span<const int> labels) {
  return measure_accuracy(probabilities, labels).value;
}

void require_ece_bins(int bins) {
  if (bins < 1 || bins > 10'000) throw Error(fmt::format("ece-bins is {}; use 1 to 10000", bins));
}

Measurement measure_ece(const Tensor& probabilities, std::span<const int> labels, int bins) {
  const auto images = static_cast<double>(labels.size());
  double total = 0;
  double variances = 0;
  double deviations = 0;
  for (const BinSums& bin : bin_sums(probabilities, labels, bins)) {
    const double variance = std::max(bin.squared_gaps - bin.gaps * bin.gaps / images, 0.0);
    total += std::abs(bin.gaps);
    variances += variance;
    deviations += std::sqrt(variance);
  }
  // The figure is too low by at most a sum of the bins' errors, which is normal. It is too high by
  // at most the sum of their magnitudes, each of which is half-normal.
  constexpr double two_over_pi = 2 / std::numbers::pi;
  const double too_low = z * std::sqrt(variances);
  const double too_high =
      std::sqrt(two_over_pi) * deviations + z * std::sqrt((1 - two_over_pi) * variances);
  return fraction(total / images, too_high / images, too_low / images);
}

double expected_calibration_error(const Tensor& probabilities, std::span<const int> labels,
                                  int bins) {
  return measure_ece(probabilities, labels, bins).value;
}

std::vector<ConfidenceBin> reliability(const Tensor& probabilities, std::span<const int> labels,
                                       int bins) {
  std::vector<ConfidenceBin> result;
  for (const BinSums& bin : bin_sums(probabilities, labels, bins)) {
    const int images = std::max(bin.images, 1);
    result.push_back({bin.images, (bin.right - bin.gaps) / images, bin.right / images});
  }
  return result;
}

Measurement measure_nll(const Tensor& probabilities, std::span<const int> labels) {
  return measure_mean(scores(probabilities, labels, [](std::span<const float> row, int label) {
    return -std::log(std::max<double>(row[label], 1e-12));
  }));
}

double negative_log_likelihood(const Tensor& probabilities, std::span<const int> labels) {
  return measure_nll(probabilities, labels).value;
}

Measurement measure_brier(const Tensor& probabilities, std::span<const int> labels) {
  return measure_mean(scores(probabilities, labels, [](std::span<const float> row, int label) {
    double sum = 0;
    for (int c = 0; c < std::ssize(row); ++c) sum += std::pow(row[c] - (c == label ? 1.0 : 0.0), 2);
    return sum;
  }));
}

double brier_score(const Tensor& probabilities, std::span<const int> labels) {
  return measure_brier(probabilities, labels).value;
}

std::vector<double> entropies(const Tensor& probabilities) {
  std::vector<double> result(probabilities.dim(0));
  for (int image = 0; image < probabilities.dim(0); ++image) {
    // Rounding can put a probability just above 1.
    result[image] = std::max(entropy_of(probabilities.row(image)), 0.0);
  }
  return result;
}

double average_entropy(const Tensor& probabilities) {
  if (probabilities.empty()) throw Error("an average entropy needs at least one image");
  return mean_of(entropies(probabilities));
}

std::vector<int> entropy_histogram(const Tensor& probabilities) {
  const double most = std::log(std::max(probabilities.dim(1), 2));
  std::vector<int> counts(entropy_bins);
  for (const double entropy : entropies(probabilities)) {
    ++counts[bin_of(entropy / most, entropy_bins)];
  }
  return counts;
}

std::vector<double> mutual_informations(const Tensor& logits, double temperature,
                                        std::span<const Answer> answers) {
  std::vector<double> result = entropies(mean_probabilities(logits, temperature, answers));
  const auto scale = static_cast<float>(1 / temperature);
  Eigen::ArrayXXf shifted;
  Eigen::ArrayXXf powers;
  Eigen::ArrayXf sums;
  for (int image = 0; image < logits.dim(0); ++image) {
    const std::span<const float> samples = samples_of(logits, image, answers);
    shifted = Eigen::Map<const Eigen::ArrayXXf>(samples.data(), logits.dim(2),
                                                std::ssize(samples) / logits.dim(2));
    for (auto sample : shifted.colwise()) sample -= sample.maxCoeff();
    // The floor keeps clear of denormal numbers, which are slow.
    shifted = (shifted * scale).max(-70.0F);
    powers = shifted.exp();
    sums = powers.colwise().sum();
    const double of_samples =
        (sums.log() - (powers * shifted).colwise().sum().transpose() / sums).mean();
    result[image] = std::max(result[image] - of_samples, 0.0);
  }
  return result;
}

Measurement measure_auroc(std::span<const double> negatives, std::span<const double> positives) {
  const std::vector<double> wins = placements(positives, negatives);
  const std::vector<double> losses = placements(negatives, positives);
  const double reach = z * std::sqrt(variance_of_mean(wins) + variance_of_mean(losses));
  return fraction(mean_of(wins), reach, reach);
}

double auroc(std::span<const double> negatives, std::span<const double> positives) {
  return measure_auroc(negatives, positives).value;
}

Measurement measure_fpr95(std::span<const double> familiar, std::span<const double> unfamiliar) {
  const std::vector<double> thresholds = sorted(familiar);
  const std::vector<double> others = sorted(unfamiliar);
  const auto rate_at = [&](double passed) {
    const auto rank = static_cast<std::size_t>(std::ceil(passed * count_of(thresholds) - 1e-9));
    const auto end = std::ranges::upper_bound(others, thresholds[rank - 1]);
    return static_cast<double>(end - others.begin()) / count_of(others);
  };
  constexpr double passed = 0.95;
  const double rate = rate_at(passed);
  const Interval of_threshold = wilson(passed, count_of(thresholds));
  const Interval of_count = wilson(rate, count_of(others));
  return fraction(rate, std::hypot(rate - rate_at(of_threshold.low), rate - of_count.low),
                  std::hypot(rate_at(of_threshold.high) - rate, of_count.high - rate));
}

}  // namespace bnnopt
