#include "bnnopt/flow/evaluate.hpp"

#include <algorithm>

#include "bnnopt/analysis/cost.hpp"
#include "bnnopt/base/threads.hpp"
#include "bnnopt/data/images.hpp"
#include "bnnopt/learn/fit.hpp"
#include "bnnopt/learn/predictor.hpp"

namespace bnnopt {

namespace {

// Presents `progress` with one of several equal steps as progress through all of them.
ProgressCallback step_of(const ProgressCallback& progress, int step, int steps) {
  if (!progress) return {};
  return [=](const Progress& part) {
    return progress({"evaluating", (step + part.fraction) / steps, {}});
  };
}

// A model's logits on each kind of image. `unfamiliar` may be empty.
struct Logits {
  Tensor clean;
  Tensor noise;
  Tensor unfamiliar;
};

// What a model makes of one kind of image.
struct Outcome {
  Outcome(const Tensor& logits, int exits, double temperature, const ExitPolicy& policy)
      : answers(answers_of(logits, exits, temperature, policy)),
        probabilities(mean_probabilities(logits, temperature, answers)) {}

  std::vector<Answer> answers;
  Tensor probabilities;
};

std::vector<ExitMetrics> exit_metrics(const Tensor& logits, std::span<const int> labels,
                                      const Cost& cost, double temperature,
                                      const ExitPolicy& policy, int ece_bins) {
  const auto exits = static_cast<int>(cost.exits.size());
  const std::vector<double> shares =
      exit_shares(answers_of(logits, exits, temperature, policy), exits);
  std::vector<ExitMetrics> all;
  for (int exit = 0; exit < exits; ++exit) {
    const auto prediction = [&](ExitRule rule) {
      const Answer answer = Answer::at(exit, logits.dim(1) / exits, {.rule = rule});
      return mean_probabilities(logits, temperature, std::vector(labels.size(), answer));
    };
    const Tensor alone = prediction(ExitRule::alone);
    const Tensor ensemble = prediction(ExitRule::ensemble);
    all.push_back({accuracy(alone, labels), expected_calibration_error(alone, labels, ece_bins),
                   accuracy(ensemble, labels),
                   expected_calibration_error(ensemble, labels, ece_bins), cost.exits[exit].flop,
                   cost.exits[exit].flop_cached, shares[exit]});
  }
  return all;
}

Metrics metrics_at(double temperature, const ExitPolicy& policy, const Logits& logits,
                   std::span<const int> labels, const Cost& cost, int ece_bins) {
  const auto exits = static_cast<int>(cost.exits.size());
  const auto [clean_answers, clean] = Outcome(logits.clean, exits, temperature, policy);
  const auto [noise_answers, noise] = Outcome(logits.noise, exits, temperature, policy);
  const std::vector<double> shares = exit_shares(clean_answers, exits);
  Metrics metrics{.images = clean.dim(0),
                  .flop = cost.mean(shares).flop,
                  .flop_cached = cost.mean(shares).flop_cached,
                  .temperature = temperature,
                  .reliability = reliability(clean, labels),
                  .clean_entropies = entropy_histogram(clean),
                  .noise_entropies = entropy_histogram(noise)};
  const auto set = [&](const char* name, auto& field, const Measurement& measurement) {
    field = measurement.value;
    metrics.intervals[name] = measurement.interval;
  };
  set("accuracy", metrics.accuracy, measure_accuracy(clean, labels));
  set("ece", metrics.ece, measure_ece(clean, labels, ece_bins));
  set("ape", metrics.ape, measure_mean(entropies(noise)));
  set("nll", metrics.nll, measure_nll(clean, labels));
  set("brier", metrics.brier, measure_brier(clean, labels));
  set("mutual_information", metrics.mutual_information,
      measure_mean(mutual_informations(logits.clean, temperature, clean_answers)));
  set("noise_mutual_information", metrics.noise_mutual_information,
      measure_mean(mutual_informations(logits.noise, temperature, noise_answers)));
  if (!logits.unfamiliar.empty()) {
    const std::vector<double> familiar = entropies(clean);
    const std::vector<double> other =
        entropies(Outcome(logits.unfamiliar, exits, temperature, policy).probabilities);
    set("ood_auroc", metrics.ood_auroc, measure_auroc(familiar, other));
    set("ood_fpr95", metrics.ood_fpr95, measure_fpr95(familiar, other));
  }
  std::vector<int> counts(clean.dim(1));
  for (const int label : labels) ++counts[label];
  metrics.majority = static_cast<double>(std::ranges::max(counts)) / metrics.images;
  return metrics;
}

Metrics score(const Registry& registry, const Model& model, const EvaluationSet& set,
              const EvaluateOptions& options, const CalibrationOptions& calibration,
              const ProgressCallback& progress) {
  validate(registry, model, set, options);
  validate(calibration, model.graph.exits());
  Predictor predictor(registry.evaluators.get(options.evaluator), model,
                      {options.samples, options.execution});
  const int steps = set.out_of_distribution.empty() ? 2 : 3;
  const auto logits_of = [&](const Images& images, int step) {
    return predictor.logits(images, {.seed = options.seed}, step_of(progress, step, steps));
  };
  const Images noise = gaussian_noise(set.labelled.shape(), set.labelled.size(), set.noise_like,
                                      model.preprocessing, set.noise_seed);
  Logits logits{logits_of(preprocessed(set.labelled, model.preprocessing), 0), logits_of(noise, 1)};
  if (!set.out_of_distribution.empty()) {
    logits.unfamiliar = logits_of(preprocessed(set.out_of_distribution, model.preprocessing), 2);
  }

  const std::span<const int> labels = set.labelled.labels();
  const Cost cost = cost_of(model.graph, options.samples);
  const PolicyScore chosen =
      choose_calibration(logits.clean, labels, cost, model.temperature, calibration);
  const auto at = [&](double temperature) {
    return metrics_at(temperature, chosen.policy, logits, labels, cost, options.ece_bins);
  };
  Metrics metrics = at(chosen.temperature);
  const NamedValues raw = values_of(chosen.temperature == 1 ? metrics : at(1));
  for (const auto& [name, unused] : metrics.intervals) metrics.raw[name] = raw.at(name);
  if (model.graph.exits() > 1) {
    metrics.exit_policy = chosen.policy;
    metrics.exits = exit_metrics(logits.clean, labels, cost, chosen.temperature, chosen.policy,
                                 options.ece_bins);
  }
  return metrics;
}

}  // namespace

void validate(const Registry& registry, const Model& model, const EvaluationSet& set,
              const EvaluateOptions& options) {
  static_cast<void>(registry.evaluators.get(options.evaluator));
  static_cast<void>(passes_for(model.graph, options.samples));
  static_cast<void>(resolve_threads(options.execution.threads));
  require_ece_bins(options.ece_bins);
  require_match(model, set.labelled);
  if (!set.out_of_distribution.empty())
    require_shape(model.graph.input_shape(), set.out_of_distribution.shape());
}

Metrics evaluate(const Registry& registry, const Model& model, const EvaluationSet& set,
                 const EvaluateOptions& options, const ProgressCallback& progress) {
  const CalibrationOptions as_it_is{false, model.exit_policy.threshold, model.exit_policy.rule};
  return score(registry, model, set, options, as_it_is, progress);
}

Metrics calibrate(const Registry& registry, Model& model, const EvaluationSet& set,
                  const EvaluateOptions& options, const CalibrationOptions& calibration,
                  const ProgressCallback& progress) {
  Metrics metrics = score(registry, model, set, options, calibration, progress);
  model.temperature = metrics.temperature.value_or(1);
  model.exit_policy = metrics.exit_policy;
  return metrics;
}

}  // namespace bnnopt
