#include "bnnopt/learn/early_exit.hpp"

#include <algorithm>

#include "learn/softmax.hpp"

namespace bnnopt {

Answer Answer::at(int exit, int passes, const ExitPolicy& policy) {
  const int members = policy.members(exit);
  return {exit, (exit + 1 - members) * passes, members * passes};
}

bool take_exit(int exit, std::span<const float> logits, double temperature,
               const ExitPolicy& policy, std::span<float> prediction) {
  const float own_share = 1 / static_cast<float>(policy.members(exit));
  const std::size_t passes = logits.size() / prediction.size();
  for (float& probability : prediction) probability *= 1 - own_share;
  add_softmax(logits, temperature, own_share / static_cast<float>(passes), prediction);
  return policy.leaves_early() && std::ranges::max(prediction) > policy.threshold;
}

std::vector<Answer> answers_of(const Tensor& logits, int exits, double temperature,
                               const ExitPolicy& policy) {
  const int passes = logits.dim(1) / exits;
  const std::int64_t size = logits.row_size() / exits;
  std::vector<Answer> answers(logits.dim(0), Answer::at(exits - 1, passes, policy));
  std::vector<float> prediction(logits.dim(2));
  for (int image = 0; image < logits.dim(0) && policy.leaves_early(); ++image) {
    std::ranges::fill(prediction, 0);
    for (int exit = 0; exit < exits - 1; ++exit) {
      const std::span<const float> samples = logits.row(image).subspan(exit * size, size);
      if (!take_exit(exit, samples, temperature, policy, prediction)) continue;
      answers[image] = Answer::at(exit, passes, policy);
      break;
    }
  }
  return answers;
}

std::span<const float> samples_of(const Tensor& logits, int image,
                                  std::span<const Answer> answers) {
  if (answers.empty()) return logits.row(image);
  const std::int64_t classes = logits.dim(2);
  return logits.row(image).subspan(answers[image].first_sample * classes,
                                   answers[image].samples * classes);
}

std::vector<double> exit_shares(std::span<const int> answering, int exits) {
  std::vector<double> shares(exits);
  for (int exit = 0; exit < exits; ++exit) {
    shares[exit] = static_cast<double>(std::ranges::count(answering, exit)) /
                   static_cast<double>(answering.size());
  }
  return shares;
}

std::vector<double> exit_shares(std::span<const Answer> answers, int exits) {
  std::vector<int> answering(answers.size());
  std::ranges::transform(answers, answering.begin(), &Answer::exit);
  return exit_shares(answering, exits);
}

}  // namespace bnnopt
