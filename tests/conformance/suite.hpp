#pragma once

// What every trainer and evaluator must do. To test a new backend, register it in `backends()`.

#include <string>
#include <vector>

#include "bnnopt/plugin/registry.hpp"
#include "support/compare.hpp"
#include "support/data.hpp"
#include "support/models.hpp"

namespace bnnopt::test {

[[nodiscard]] Registry backends();
/// Those of `backends()`. Both throw if it has none, so that an empty loop cannot pass.
[[nodiscard]] Catalog<TrainerFactory>::Entries trainers();
[[nodiscard]] Catalog<EvaluatorFactory>::Entries evaluators();

struct Case {
  std::string name;
  Graph graph;
};

/// Each op and attribute, and each chain that a backend may fuse, on values of 1 to 33 channels.
[[nodiscard]] std::vector<Case> op_cases();
/// Convolutions of random geometry, since libraries choose their kernels by it.
[[nodiscard]] std::vector<Case> conv_cases();
[[nodiscard]] std::vector<Case> random_cases();
/// The built-in networks at several widths, with dropout.
[[nodiscard]] std::vector<Case> built_in_cases();
/// One network with most ops, two exits and both kinds of mask.
[[nodiscard]] Graph mixed_graph(double dropout_rate = 0.25);

/// Those of `kernels` that name a library's slow reference code.
[[nodiscard]] std::vector<std::string> reference_kernels(std::vector<std::string> kernels);

// Trainers are tested on a loss that differs by image, exit and class, and depends on the logits.

inline constexpr PassKey training_pass{.seed = 11, .first_image = 1000, .training = true};

[[nodiscard]] TrainerOptions f32_options(int batch_size, int threads, UpdateRule update = {});

struct Step {
  double loss = 0;
  /// [images, exits, classes].
  Numbers logits;
};

/// `compute_gradients` on that loss, with the masks of `training_pass`.
Step run_step(Trainer& trainer, const Images& images);
/// The mean of that loss in the reference interpreter.
[[nodiscard]] double reference_loss(const Graph& graph, const Images& images);

/// Weights and bias, or scale and shift, or none.
[[nodiscard]] std::vector<Tensor*> trainable_tensors(Node& node);
/// Those of all nodes, end to end.
[[nodiscard]] Numbers trainable_values(Graph graph);

}  // namespace bnnopt::test
