#include "bnnopt/flow/predict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "base/argmax.hpp"
#include "bnnopt/base/error.hpp"
#include "bnnopt/learn/metrics.hpp"
#include "bnnopt/learn/predictor.hpp"
#include "data/slice.hpp"

namespace bnnopt {

std::vector<Verdict> verdicts_of(const Model& model, const Tensor& probabilities) {
  std::vector<Verdict> verdicts;
  for (const double entropy : entropies(probabilities)) {
    const std::span<const float> row = probabilities.row(std::ssize(verdicts));
    const int label = argmax(row);
    verdicts.push_back(
        {label, model.class_names.empty() ? std::to_string(label) : model.class_names[label],
         row[label], entropy});
  }
  return verdicts;
}

PredictSummary predict(const Registry& registry, const Model& model, const Images& images,
                       const PredictOptions& options, const ProgressCallback& progress) {
  if (options.batch_size < 1) {
    throw Error(fmt::format("batch-size is {}; use at least 1", options.batch_size));
  }
  if (images.count < 1) throw Error("there are no images to predict; give at least one");
  Predictor predictor(registry.evaluators.get(options.evaluator), model,
                      {options.samples, options.execution});
  predictor.prepare(std::min(options.batch_size, images.count));
  predictor.prepare(images.count % options.batch_size);
  PredictSummary summary{Tensor({images.count, model.graph.classes()})};

  const auto start = std::chrono::steady_clock::now();
  for (int first = 0; first < images.count;) {
    const Images batch =
        slice_of(images, first, std::min(options.batch_size, images.count - first));
    const auto [probabilities, exits] =
        predictor.predict(batch, {options.seed, static_cast<std::uint32_t>(first)});
    std::ranges::copy(probabilities.values(), summary.probabilities.row(first).data());
    summary.exits.insert(summary.exits.end(), exits.begin(), exits.end());
    first += batch.count;
    report(progress, {"predicting", static_cast<double>(first) / images.count, {}});
  }
  summary.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return summary;
}

}  // namespace bnnopt
