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

// A model's logits on each kind of image. `unfamiliar` may be empty.
struct Logits {
  Tensor clean;
  Tensor noise;
  Tensor unfamiliar;
};

Metrics metrics_at(double temperature, const Logits& logits, std::span<const int> labels,
                   int ece_bins) {
  const Tensor clean = mean_probabilities(logits.clean, temperature);
  const Tensor noise = mean_probabilities(logits.noise, temperature);
  Metrics metrics{.images = clean.dim(0),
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
      measure_mean(mutual_informations(logits.clean, temperature)));
  set("noise_mutual_information", metrics.noise_mutual_information,
      measure_mean(mutual_informations(logits.noise, temperature)));
  if (!logits.unfamiliar.empty()) {
    const std::vector<double> familiar = entropies(clean);
    const std::vector<double> other = entropies(mean_probabilities(logits.unfamiliar, temperature));
    set("ood_auroc", metrics.ood_auroc, measure_auroc(familiar, other));
    set("ood_fpr95", metrics.ood_fpr95, measure_fpr95(familiar, other));
  }
  return metrics;
}

Metrics score(const Registry& registry, const Model& model, const EvaluationSet& set,
              const EvaluateOptions& options, bool fits_temperature,
              const ProgressCallback& progress) {
  validate(registry, model, set, options);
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
  const double temperature =
      fits_temperature ? fit_temperature(logits.clean, labels) : model.temperature;
  Metrics metrics = metrics_at(temperature, logits, labels, options.ece_bins);
  const NamedValues raw =
      values_of(temperature == 1 ? metrics : metrics_at(1, logits, labels, options.ece_bins));
  for (const auto& [name, unused] : metrics.intervals) metrics.raw[name] = raw.at(name);
  const Cost cost = cost_of(model.graph, options.samples);
  metrics.flop = cost.flop;
  metrics.flop_cached = cost.flop_cached;
  return metrics;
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
  return score(registry, model, set, options, false, progress);
}

Metrics calibrate(const Registry& registry, Model& model, const EvaluationSet& set,
                  const EvaluateOptions& options, const ProgressCallback& progress) {
  Metrics metrics = score(registry, model, set, options, true, progress);
  model.temperature = metrics.temperature.value_or(1);
  return metrics;
}

}  // namespace bnnopt
