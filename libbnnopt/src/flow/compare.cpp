#include "bnnopt/flow/compare.hpp"

#include <cmath>

#include "base/argmax.hpp"
#include "bnnopt/learn/fit.hpp"
#include "bnnopt/learn/predictor.hpp"

namespace bnnopt {

FloatBaseline::FloatBaseline(const Registry& registry, Model model, const EvaluationSet& set,
                             const RunOptions& run, std::optional<int> noise_images,
                             const ProgressCallback& progress)
    : labelled_(set.labelled), run_(run) {
  require_match(model, labelled_);
  clean_ = preprocessed(labelled_, model.preprocessing);
  noise_ = gaussian_noise(labelled_.shape(), noise_images.value_or(labelled_.size()),
                          set.noise_like, model.preprocessing, set.noise_seed);
  for (Node& node : model.graph.nodes) {
    auto* dropout = std::get_if<Dropout>(&node.op);
    // A layer with a rate of 0 is not in the hardware.
    if (dropout != nullptr && dropout->rate > 0)
      dropout->rate = run.dropout.value_or(dropout->rate);
  }
  model.exit_policy.threshold = run.exit_threshold.value_or(model.exit_policy.threshold);
  Predictor predictor(registry.evaluators.get(), model, {run.samples, {.threads = run.threads}});
  probabilities_ = predictor.probabilities(clean_, run.sampling, progress);
  quality_ = quality_of(probabilities_, predictor.probabilities(noise_, run.sampling, progress));
}

Comparison FloatBaseline::compare(const fixed::Network& network,
                                  const ProgressCallback& progress) const {
  const Tensor clean = emulate(network, clean_, run_, progress).probabilities();
  Comparison result{labelled_.size(), quality_,
                    quality_of(clean, emulate(network, noise_, run_, progress).probabilities())};
  for (int image = 0; image < result.images; ++image) {
    const int before = argmax(probabilities_.row(image));
    const int after = argmax(clean.row(image));
    if (before == after) continue;
    if (before == labelled_.labels()[image]) ++result.lost;
    if (after == labelled_.labels()[image]) ++result.gained;
    const double loss = probabilities_.row(image)[before] - probabilities_.row(image)[after];
    result.expected_loss += loss;
    result.expected_loss_error = std::hypot(result.expected_loss_error, loss);
  }
  return result;
}

Quality FloatBaseline::quality_of(const Tensor& clean, const Tensor& noise) const {
  return {accuracy(clean, labelled_.labels()),
          expected_calibration_error(clean, labelled_.labels()), average_entropy(noise)};
}

}  // namespace bnnopt
