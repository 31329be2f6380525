#include "conformance/suite.hpp"

#include <cmath>
#include <utility>

#include "bnnopt/plugins/onednn.hpp"

namespace bnnopt::test {

namespace {

double target(int image, std::size_t logit) {
  return 2 * std::sin(1.7 * image + 2.3 * static_cast<double>(logit));
}

template <class Entry>
auto all_of(const Catalog<Entry>& catalog) {
  static_cast<void>(catalog.get());
  return catalog.entries();
}

}  // namespace

Registry backends() {
  Registry registry;
  register_onednn(registry);
  return registry;
}

Catalog<TrainerFactory>::Entries trainers() { return all_of(backends().trainers); }

Catalog<EvaluatorFactory>::Entries evaluators() { return all_of(backends().evaluators); }

std::vector<std::string> reference_kernels(std::vector<std::string> kernels) {
  std::erase_if(kernels, [](const std::string& line) {
    return line.find("ref") == std::string::npos || !line.starts_with("conv");
  });
  return kernels;
}

TrainerOptions f32_options(int batch_size, int threads, UpdateRule update) {
  return {.batch_size = batch_size,
          .update = update,
          .seed = training_pass.seed,
          .execution = {threads, Precision::f32}};
}

Step run_step(Trainer& trainer, const Images& images) {
  std::vector<Numbers> seen(images.count);
  const Loss loss = [&](int image, std::span<const float> logits, std::span<float> gradient) {
    seen.at(image) = numbers(logits);
    double sum = 0;
    for (std::size_t index = 0; index < logits.size(); ++index) {
      const double gap = logits[index] - target(image, index);
      gradient[index] = static_cast<float>(gap);
      sum += gap * gap / 2;
    }
    return sum;
  };
  Step step{.loss = trainer.compute_gradients({images, loss, training_pass.first_image})};
  for (const Numbers& row : seen) step.logits.insert(step.logits.end(), row.begin(), row.end());
  return step;
}

double reference_loss(const Graph& graph, const Images& images) {
  const Numbers logits = interpreted_logits(graph, images, training_pass);
  const std::size_t row = logits.size() / images.count;
  double sum = 0;
  for (std::size_t index = 0; index < logits.size(); ++index) {
    sum += std::pow(logits[index] - target(static_cast<int>(index / row), index % row), 2) / 2;
  }
  return sum / images.count;
}

std::vector<Tensor*> trainable_tensors(Node& node) {
  if (auto* norm = node.as<BatchNorm>()) return {&norm->scale, &norm->shift};
  if (node.weights() == nullptr) return {};
  if (node.bias()->empty()) return {node.weights()};
  return {node.weights(), node.bias()};
}

Numbers trainable_values(Graph graph) {
  Numbers all;
  for (Node& node : graph.nodes) {
    for (const Tensor* tensor : trainable_tensors(node)) {
      all.insert(all.end(), tensor->values().begin(), tensor->values().end());
    }
  }
  return all;
}

}  // namespace bnnopt::test
