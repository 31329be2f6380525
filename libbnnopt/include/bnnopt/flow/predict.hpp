#pragma once

#include <string>
#include <vector>

#include "bnnopt/base/progress.hpp"
#include "bnnopt/base/tensor.hpp"
#include "bnnopt/data/images.hpp"
#include "bnnopt/ir/model.hpp"
#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

struct PredictOptions {
  int samples = default_samples;
  /// Images per call of the predictor. It changes the speed and never the result.
  int batch_size = 1024;
  /// For the dropout masks.
  Seed seed = 0;
  Execution execution;
  /// A name in the registry, or empty for its first.
  std::string evaluator;
};

struct PredictSummary {
  /// [images, classes]: the mean of the samples' softmax outputs.
  Tensor probabilities;
  /// For preprocessing the images and taking them through all samples. Preparing the model's
  /// weights is not counted.
  double seconds = 0;
  /// For each image, the exit that answered, from 0.
  std::vector<int> exits;

  [[nodiscard]] double images_per_second() const { return probabilities.dim(0) / seconds; }
};

/// One image's likeliest class, and how sure that is.
struct Verdict {
  int label = 0;
  /// The label, if the model has no names.
  std::string name;
  double confidence = 0;
  /// Of the prediction, in nats.
  double entropy = 0;
};

[[nodiscard]] std::vector<Verdict> verdicts_of(const Model& model, const Tensor& probabilities);

/// Runs `model` as it is on one set of images. To serve many requests, keep a `Predictor` instead.
[[nodiscard]] PredictSummary predict(const Registry& registry, const Model& model,
                                     const Images& images, const PredictOptions& options = {},
                                     const ProgressCallback& progress = {});

}  // namespace bnnopt
