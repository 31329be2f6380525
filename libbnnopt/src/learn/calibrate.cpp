#include "bnnopt/learn/calibrate.hpp"

#include <fmt/format.h>
#include <boost/math/tools/minima.hpp>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include "bnnopt/base/error.hpp"
#include "bnnopt/learn/metrics.hpp"
#include "bnnopt/learn/predictor.hpp"

namespace bnnopt {

namespace {

ExitPolicy given_policy(const CalibrationOptions& options) {
  return {options.exit_threshold.value_or(1), options.exit_rule.value_or(ExitRule::ensemble)};
}

// All that `options` allow and that let images leave early, the cheapest first.
std::vector<PolicyScore> score_policies(const Tensor& logits, std::span<const int> labels,
                                        const Cost& cost, double temperature,
                                        const CalibrationOptions& options) {
  const std::span<const double> thresholds = options.exit_threshold
                                                 ? std::span(&*options.exit_threshold, 1)
                                                 : std::span<const double>(exit_thresholds);
  std::vector<PolicyScore> scores;
  for (const ExitRule rule : {ExitRule::ensemble, ExitRule::alone}) {
    for (const double threshold : thresholds) {
      if (threshold < 1 && options.exit_rule.value_or(rule) == rule)
        scores.push_back(score_policy(logits, labels, cost, {threshold, rule}, temperature));
    }
  }
  // Of those that cost the same, the most careful.
  std::ranges::sort(scores, {}, [](const PolicyScore& score) {
    return std::tuple(score.flop_cached, score.policy.rule, -score.policy.threshold);
  });
  return scores;
}

}  // namespace

double fit_temperature(const Tensor& logits, std::span<const int> labels,
                       std::span<const Answer> answers) {
  // A prior that weighs as much as one image keeps a small set, all of it classified correctly,
  // from driving the temperature to zero. On thousands of images it changes nothing.
  const double prior = 1 / static_cast<double>(labels.size());
  const auto loss = [&](double log_temperature) {
    const Tensor probabilities = mean_probabilities(logits, std::exp(log_temperature), answers);
    return negative_log_likelihood(probabilities, labels) +
           prior * log_temperature * log_temperature;
  };
  constexpr int bits = 10;
  return std::exp(
      boost::math::tools::brent_find_minima(loss, -std::log(20.0), std::log(20.0), bits).first);
}

PolicyScore score_policy(const Tensor& logits, std::span<const int> labels, const Cost& cost,
                         const ExitPolicy& policy, double temperature) {
  const auto exits = static_cast<int>(cost.exits.size());
  const std::vector<Answer> answers = answers_of(logits, exits, temperature, policy);
  const Tensor probabilities = mean_probabilities(logits, temperature, answers);
  return {policy, temperature, accuracy(probabilities, labels),
          expected_calibration_error(probabilities, labels),
          cost.mean(exit_shares(answers, exits)).flop_cached};
}

void validate(const CalibrationOptions& options, int exits) {
  validate(given_policy(options), exits);
  if (const double margin = options.exit_margin; std::isnan(margin) || margin < 0 || margin >= 1) {
    throw Error(fmt::format("exit-margin is {}; use a fraction below 1, such as 0.002", margin));
  }
}

PolicyScore choose_calibration(const Tensor& logits, std::span<const int> labels, const Cost& cost,
                               double temperature, const CalibrationOptions& options) {
  const auto exits = static_cast<int>(cost.exits.size());
  validate(options, exits);
  if (options.fits_temperature) temperature = fit_temperature(logits, labels);
  // The images keep their exits during the second fit. Otherwise it would raise the temperature
  // just to send them further on.
  const auto refitted = [&](const ExitPolicy& policy) {
    const double its_own =
        options.fits_temperature && policy != ExitPolicy{}
            ? fit_temperature(logits, labels, answers_of(logits, exits, temperature, policy))
            : temperature;
    return score_policy(logits, labels, cost, policy, its_own);
  };
  const PolicyScore given = refitted(given_policy(options));
  if ((options.exit_threshold && options.exit_rule) || exits == 1 ||
      logits.dim(0) < least_images_to_choose_exits)
    return given;

  const auto is_accurate = [&](const PolicyScore& score) {
    return given.accuracy - score.accuracy <= options.exit_margin + 1e-9;
  };
  for (const PolicyScore& rough : score_policies(logits, labels, cost, temperature, options)) {
    if (!is_accurate(rough) || rough.flop_cached >= given.flop_cached) continue;
    const PolicyScore score = refitted(rough.policy);
    if (is_accurate(score) && score.ece <= given.ece + exit_ece_margin) return score;
  }
  return given;
}

}  // namespace bnnopt
