#pragma once

#include <memory>
#include <span>
#include <vector>

#include "bnnopt/base/progress.hpp"
#include "bnnopt/base/tensor.hpp"
#include "bnnopt/ir/model.hpp"
#include "bnnopt/learn/early_exit.hpp"
#include "bnnopt/learn/evaluator.hpp"

namespace bnnopt {

struct Predictions {
  /// [images, classes]: the mean of the samples' softmax outputs, at the model's temperature.
  Tensor probabilities;
  /// For each image, the exit that answered, from 0.
  std::vector<int> exits;
};

/// Turns an evaluator's logits into predictions (HEART'25, Eq. 3). Making one prepares the weights,
/// so keep it for as long as the model is in use. Use it from one thread at a time.
class Predictor {
 public:
  Predictor(const EvaluatorFactory& backend, const Model& model,
            const EvaluatorOptions& options = {});

  /// Follows the model's exit policy. What only later exits need is not computed for an image that
  /// has left.
  [[nodiscard]] Predictions predict(const Images& images, const Sampling& sampling = {},
                                    const ProgressCallback& progress = {});
  [[nodiscard]] Tensor probabilities(const Images& images, const Sampling& sampling = {},
                                     const ProgressCallback& progress = {}) {
    return predict(images, sampling, progress).probabilities;
  }
  /// [images, exits x passes, classes], before the temperature and whatever the exit policy.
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
  ExitPolicy policy_;
};

/// What `Predictor::probabilities` gives for these `Predictor::logits` at `temperature`, if the
/// images leave as `answers` say. Without those, all samples count.
[[nodiscard]] Tensor mean_probabilities(const Tensor& logits, double temperature,
                                        std::span<const Answer> answers = {});

}  // namespace bnnopt
