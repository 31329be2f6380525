#pragma once

#include <memory>

#include "bnnopt/base/progress.hpp"
#include "bnnopt/base/tensor.hpp"
#include "bnnopt/ir/model.hpp"
#include "bnnopt/learn/evaluator.hpp"

namespace bnnopt {

/// Turns an evaluator's logits into predictions (HEART'25, Eq. 3). Making one prepares the weights,
/// so keep it for as long as the model is in use. Use it from one thread at a time.
class Predictor {
 public:
  Predictor(const EvaluatorFactory& backend, const Model& model,
            const EvaluatorOptions& options = {});

  /// [images, classes]: the mean of the samples' softmax outputs, at the model's temperature.
  [[nodiscard]] Tensor probabilities(const Images& images, const Sampling& sampling = {},
                                     const ProgressCallback& progress = {});
  /// [images, exits x passes, classes], before the temperature.
  [[nodiscard]] Tensor logits(const Images& images, const Sampling& sampling = {},
                              const ProgressCallback& progress = {});

  /// Makes the first call with `images` images as quick as the later ones.
  void prepare(int images) { evaluator_->prepare(images); }

  [[nodiscard]] const Evaluator& evaluator() const { return *evaluator_; }

 private:
  void run(const Images& images, const Sampling& sampling, const ProgressCallback& progress,
           const LogitSink& sink);

  std::unique_ptr<Evaluator> evaluator_;
  int exits_;
  int passes_;
  int classes_;
  double temperature_;
};

/// What `Predictor::probabilities` gives for these `Predictor::logits` at `temperature`.
[[nodiscard]] Tensor mean_probabilities(const Tensor& logits, double temperature);

}  // namespace bnnopt
