#include "bnnopt/flow/evaluate.hpp"

#include <fmt/format.h>

#include <utility>

#include "bnnopt/analysis/cost.hpp"
#include "bnnopt/base/error.hpp"
#include "bnnopt/base/threads.hpp"
#include "bnnopt/data/images.hpp"
#include "bnnopt/data/split.hpp"
#include "bnnopt/learn/calibrate.hpp"
#include "bnnopt/learn/fit.hpp"
#include "bnnopt/learn/predictor.hpp"

namespace bnnopt {

namespace {

EvaluationSet set_of(Dataset labelled, Preprocessing noise_like, std::string_view purpose) {
  return {.labelled = std::move(labelled),
          .noise_like = std::move(noise_like),
          .noise_seed = derive_seed(0, purpose)};
}

// Presents `progress` with one of several equal steps as progress through all of them.
ProgressCallback step_of(const ProgressCallback& progress, int step, int steps) {
  if (!progress) return {};
  return [=](const Progress& part) {
    return progress({"evaluating", (step + part.fraction) / steps, {}});
  };
}

struct Scores {
  Metrics metrics;
  double temperature;
};

Scores score(const Registry& registry, const Model& model, const EvaluationSet& set,
             const EvaluateOptions& options, bool fits_temperature,
             const ProgressCallback& progress) {
  validate(registry, model, set, options);
  Predictor predictor(registry.evaluators.get(options.evaluator), model,
                      {options.samples, options.execution});
  const int steps = set.out_of_distribution.empty() ? 2 : 3;
  const auto logits_of = [&](const Images& images, int step) {
    return predictor.logits(images, {.seed = options.seed}, step_of(progress, step, steps));
  };
  const std::span<const int> labels = set.labelled.labels();
  const Tensor logits = logits_of(preprocessed(set.labelled, model.preprocessing), 0);
  const double temperature = fits_temperature ? fit_temperature(logits, labels) : model.temperature;

  const Tensor probabilities = mean_probabilities(logits, temperature);
  const Images noise = gaussian_noise(set.labelled.shape(), set.labelled.size(), set.noise_like,
                                      model.preprocessing, set.noise_seed);
  const Cost cost = cost_of(model.graph, options.samples);
  Metrics metrics{.images = set.labelled.size(),
                  .accuracy = accuracy(probabilities, labels),
                  .ece = expected_calibration_error(probabilities, labels, options.ece_bins),
                  .ape = average_entropy(mean_probabilities(logits_of(noise, 1), temperature)),
                  .nll = negative_log_likelihood(probabilities, labels),
                  .brier = brier_score(probabilities, labels),
                  .flop = cost.flop,
                  .flop_cached = cost.flop_cached};
  if (!set.out_of_distribution.empty()) {
    const Tensor other = logits_of(preprocessed(set.out_of_distribution, model.preprocessing), 2);
    metrics.ood_auroc =
        auroc(entropies(probabilities), entropies(mean_probabilities(other, temperature)));
  }
  return {metrics, temperature};
}

}  // namespace

Splits make_splits(const Data& data, int validation_images) {
  if (data.train.empty()) throw Error("the data has no training images; name a data set that has");
  auto [train, validation] = hold_out(data.train, validation_images, 0);
  const Preprocessing statistics = measure_channels(data.train);
  return {.train = std::move(train),
          .validation = set_of(std::move(validation), statistics, "validation"),
          .test = set_of(data.test, statistics, "test")};
}

EvaluationSet test_set(const Data& data) {
  if (data.test.empty()) throw Error("the data has no test images; name a data set that has");
  return set_of(data.test, measure_channels(data.train.empty() ? data.test : data.train), "test");
}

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
  return score(registry, model, set, options, false, progress).metrics;
}

Metrics calibrate(const Registry& registry, Model& model, const EvaluationSet& set,
                  const EvaluateOptions& options, const ProgressCallback& progress) {
  const auto [metrics, temperature] = score(registry, model, set, options, true, progress);
  model.temperature = temperature;
  return metrics;
}

}  // namespace bnnopt
