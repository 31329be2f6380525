#include "bnnopt/learn/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

namespace {

// The mean over the images of `score(probabilities, label)`.
double mean_score(const Tensor& probabilities, std::span<const int> labels, auto&& score) {
  if (labels.empty() || probabilities.dims().size() != 2 ||
      probabilities.dim(0) != std::ssize(labels)) {
    throw Error(fmt::format(
        "a metric needs one row of probabilities for each of the {} labels, and at least one",
        labels.size()));
  }
  double sum = 0;
  for (int image = 0; image < probabilities.dim(0); ++image) {
    if (labels[image] < 0 || labels[image] >= probabilities.dim(1)) {
      throw Error(fmt::format("image {} has the label {}, but there are {} classes", image,
                              labels[image], probabilities.dim(1)));
    }
    sum += score(probabilities.row(image), labels[image]);
  }
  return sum / static_cast<double>(labels.size());
}

double is_right(std::span<const float> row, int label) {
  return std::ranges::max_element(row) - row.begin() == label ? 1 : 0;
}

}  // namespace

double accuracy(const Tensor& probabilities, std::span<const int> labels) {
  return mean_score(probabilities, labels, is_right);
}

void require_ece_bins(int bins) {
  if (bins < 1 || bins > 10'000) throw Error(fmt::format("ece-bins is {}; use 1 to 10000", bins));
}

double expected_calibration_error(const Tensor& probabilities, std::span<const int> labels,
                                  int bins) {
  require_ece_bins(bins);
  std::vector<double> gaps(bins);
  mean_score(probabilities, labels, [&](std::span<const float> row, int label) {
    const double confidence = std::ranges::max(row);
    gaps[std::clamp(static_cast<int>(confidence * bins), 0, bins - 1)] +=
        is_right(row, label) - confidence;
    return 0.0;
  });
  double total = 0;
  for (const double gap : gaps) total += std::abs(gap);
  return total / static_cast<double>(labels.size());
}

double negative_log_likelihood(const Tensor& probabilities, std::span<const int> labels) {
  return mean_score(probabilities, labels, [](std::span<const float> row, int label) {
    return -std::log(std::max<double>(row[label], 1e-12));
  });
}

double brier_score(const Tensor& probabilities, std::span<const int> labels) {
  return mean_score(probabilities, labels, [](std::span<const float> row, int label) {
    double sum = 0;
    for (int c = 0; c < std::ssize(row); ++c) sum += std::pow(row[c] - (c == label ? 1.0 : 0.0), 2);
    return sum;
  });
}

std::vector<double> entropies(const Tensor& probabilities) {
  std::vector<double> result(probabilities.dim(0));
  for (int image = 0; image < probabilities.dim(0); ++image) {
    for (const double probability : probabilities.row(image)) {
      if (probability > 0) result[image] -= probability * std::log(probability);
    }
  }
  return result;
}

double average_entropy(const Tensor& probabilities) {
  if (probabilities.empty()) throw Error("an average entropy needs at least one image");
  const std::vector<double> each = entropies(probabilities);
  return std::accumulate(each.begin(), each.end(), 0.0) / static_cast<double>(each.size());
}

double auroc(std::span<const double> negatives, std::span<const double> positives) {
  if (negatives.empty() || positives.empty()) throw Error("AUROC needs images of both kinds");
  std::vector<double> sorted(negatives.begin(), negatives.end());
  std::ranges::sort(sorted);
  double wins = 0;
  for (const double score : positives) {
    const auto ties = std::ranges::equal_range(sorted, score);
    wins +=
        static_cast<double>(ties.begin() - sorted.begin()) + static_cast<double>(ties.size()) / 2;
  }
  return wins / static_cast<double>(negatives.size()) / static_cast<double>(positives.size());
}

}  // namespace bnnopt
