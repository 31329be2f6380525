// Trains the MLP on points held in memory, then asks how sure it is about new ones.
//
//   example_mlp

#include <bnnopt/flow/train.hpp>
#include <bnnopt/learn/predictor.hpp>
#include <bnnopt/networks/networks.hpp>
#include <bnnopt/plugins/onednn.hpp>
#include <cmath>
#include <iostream>

using namespace bnnopt;

namespace {

constexpr Shape point{.channels = 2};

// Two noisy rings, of radius 1 and 2.
Dataset rings(int count) {
  Random random(1);
  std::vector<float> values;
  std::vector<int> labels;
  for (int index = 0; index < count; ++index) {
    labels.push_back(index % 2);
    const double radius = 1 + labels.back() + 0.25 * random.normal();
    values.push_back(static_cast<float>(radius * std::cos(index)));
    values.push_back(static_cast<float>(radius * std::sin(index)));
  }
  return {{.shape = point, .class_names = {"inner", "outer"}}, values, labels};
}

}  // namespace

int main() try {
  Registry registry;
  register_onednn(registry);
  const Execution one_core{.threads = 1};
  const TrainOptions options{.design = {.dropout = 0.2}, .execution = one_core};
  const Splits splits = make_splits({.train = rings(4000)});
  const Model model = train(registry, mlp({.input = point, .classes = 2}), splits, options).model;

  Predictor predictor(registry.evaluators.get(), model, {.execution = one_core});
  for (const float x : {1.0F, 1.5F, 2.0F}) {
    const Dataset query({.shape = point, .class_names = {"unknown"}}, std::vector{x, 0.0F}, {0});
    const Tensor probabilities = predictor.probabilities(preprocessed(query, model.preprocessing));
    std::cout << "(" << x << ", 0): P(outer) = " << probabilities[1] << ", entropy "
              << average_entropy(probabilities) << " nats\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
