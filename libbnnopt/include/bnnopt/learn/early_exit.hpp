#pragma once

#include <array>
#include <span>
#include <vector>

#include "bnnopt/base/tensor.hpp"
#include "bnnopt/ir/exit_policy.hpp"

namespace bnnopt {

/// DAC'23's thresholds, and then that of no early exit.
inline constexpr std::array exit_thresholds{0.1, 0.15, 0.25, 0.5,  0.6,   0.7,
                                            0.8, 0.9,  0.95, 0.99, 0.999, 1.0};

/// The exit that answers for an image, and the run of its samples that make up the prediction.
struct Answer {
  int exit = 0;
  int first_sample = 0;
  int samples = 0;

  /// That of `exit`, where each exit has `passes` samples.
  [[nodiscard]] static Answer at(int exit, int passes, const ExitPolicy& policy);
};

/// Turns `prediction`, that of the exit before, into that of `exit`, whose `logits` are [passes,
/// classes]. Returns whether the image may leave with it. Start with zeros.
bool take_exit(int exit, std::span<const float> logits, double temperature,
               const ExitPolicy& policy, std::span<float> prediction);

/// For each image, where `policy` has it leave. `logits` are `Predictor::logits`.
[[nodiscard]] std::vector<Answer> answers_of(const Tensor& logits, int exits, double temperature,
                                             const ExitPolicy& policy);

/// The [samples, classes] of `logits` that count for `image`: all, if `answers` is empty.
[[nodiscard]] std::span<const float> samples_of(const Tensor& logits, int image,
                                                std::span<const Answer> answers);

/// The share of the images that each exit answers.
[[nodiscard]] std::vector<double> exit_shares(std::span<const int> answering, int exits);
[[nodiscard]] std::vector<double> exit_shares(std::span<const Answer> answers, int exits);

}  // namespace bnnopt
