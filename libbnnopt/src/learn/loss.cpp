#include "bnnopt/learn/loss.hpp"

#include <algorithm>
#include <cmath>

namespace bnnopt {

double classification_loss(std::span<const float> logits, int classes, int label,
                           std::span<float> gradient) {
  const auto exits = static_cast<int>(logits.size() / classes);
  double loss = 0;
  for (int exit = 0; exit < exits; ++exit) {
    const std::span<const float> row = logits.subspan(exit * classes, classes);
    const std::span<float> slope = gradient.subspan(exit * classes, classes);
    const float top = std::ranges::max(row);
    float sum = 0;
    for (int c = 0; c < classes; ++c) sum += slope[c] = std::exp(row[c] - top);
    for (float& value : slope) value /= sum;
    slope[label] -= 1;
    loss += std::log(sum) + top - row[label];
  }
  if (exits == 1) return loss;
  for (int c = 0; c < classes; ++c) {
    double mean = 0;
    for (int exit = 0; exit < exits; ++exit) mean += double{logits[exit * classes + c]} / exits;
    for (int exit = 0; exit < exits; ++exit) {
      const double gap = logits[exit * classes + c] - mean;
      loss += gap * gap / classes;
      gradient[exit * classes + c] += static_cast<float>(2 * gap / classes);
    }
  }
  return loss;
}

}  // namespace bnnopt
