#include "bnnopt/learn/predictor.hpp"

#include <algorithm>

#include "bnnopt/ir/verify.hpp"
#include "data/slice.hpp"
#include "learn/softmax.hpp"

namespace bnnopt {

Predictor::Predictor(const EvaluatorFactory& backend, const Model& model,
                     const EvaluatorOptions& options) {
  verify(model);
  exits_ = model.graph.exits();
  passes_ = passes_for(model.graph, options.samples);
  classes_ = model.graph.classes();
  temperature_ = model.temperature;
  policy_ = model.exit_policy;
  evaluator_ = backend(model.graph, options);
}

Predictions Predictor::predict(const Images& images, const Sampling& sampling,
                               const ProgressCallback& progress) {
  Predictions result{Tensor({images.count, classes_}), std::vector<int>(images.count)};
  run(images, sampling, progress, [&](int image, int exit, std::span<const float> logits) {
    result.exits[image] = exit;
    return !take_exit(exit, logits, temperature_, policy_, result.probabilities.row(image));
  });
  return result;
}

Tensor Predictor::logits(const Images& images, const Sampling& sampling,
                         const ProgressCallback& progress) {
  Tensor result({images.count, exits_ * passes_, classes_});
  run(images, sampling, progress, [&](int image, int exit, std::span<const float> logits) {
    std::ranges::copy(logits, result.row(image).subspan(exit * logits.size()).begin());
    return true;
  });
  return result;
}

void Predictor::run(const Images& images, const Sampling& sampling,
                    const ProgressCallback& progress, const LogitSink& sink) {
  if (!progress) {
    evaluator_->run(images, sampling, sink);
    return;
  }
  constexpr int images_per_report = 1024;
  for (int first = 0; first < images.count; first += images_per_report) {
    const int count = std::min(images_per_report, images.count - first);
    evaluator_->run(slice_of(images, first, count), {sampling.seed, sampling.first_image + first},
                    [&](int image, int exit, std::span<const float> logits) {
                      return sink(first + image, exit, logits);
                    });
    report(progress, {"predicting", static_cast<double>(first + count) / images.count, {}});
  }
}

Tensor mean_probabilities(const Tensor& logits, double temperature,
                          std::span<const Answer> answers) {
  Tensor result({logits.dim(0), logits.dim(2)});
  for (int image = 0; image < logits.dim(0); ++image) {
    const std::span<const float> samples = samples_of(logits, image, answers);
    const std::int64_t count = std::ssize(samples) / logits.dim(2);
    add_softmax(samples, temperature, 1 / static_cast<float>(count), result.row(image));
  }
  return result;
}

}  // namespace bnnopt
