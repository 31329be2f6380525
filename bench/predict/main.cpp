// bnnopt's side of bench/predict.py.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "bnnopt/flow/design.hpp"
#include "bnnopt/ir/builder.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "bnnopt/learn/predictor.hpp"
#include "bnnopt/networks/networks.hpp"
#include "bnnopt/plugins/onednn.hpp"

namespace {

using namespace bnnopt;

// Unlike the built-in networks: depthwise and 1x1 convolutions, a concat, odd sizes and widths.
Model branching() {
  GraphBuilder net({45, 45, 3});
  const auto unit = [&](NodeId value, int filters, const Window& window, int groups) {
    const NodeId sums = net.conv(value, filters, window, {.groups = groups, .bias = false});
    return net.activation(net.batch_norm(sums), {.function = Function::relu6});
  };
  NodeId value = unit(GraphBuilder::input(), 27, Window::same(3), 1);
  for (const int width : {54, 90, 150}) {
    const int channels = net.shape(value).channels;
    value = unit(unit(value, channels, Window::same(3, 2), channels), width, Window::same(1), 1);
    value = net.concat({value, unit(value, width / 2, Window::same(3), 1)});
  }
  return net.finish({net.dense(net.global_average_pool(value), 10)});
}

// Among weights of much the same size, cost-aware pruning would empty the costliest layer.
void spread_weights(Graph& graph) {
  Random random(0);
  for (Node& node : graph.nodes) {
    if (node.weights() == nullptr) continue;
    for (float& weight : node.weights()->values())
      weight *= static_cast<float>(std::exp(random.normal()));
  }
}

// As training would, keeps the signal from fading, so that a wrong layer shows in the output.
void restore_gain(Graph& graph) {
  for (Node& node : graph.nodes) {
    if (node.weights() == nullptr) continue;
    double energy = 0;
    for (const float weight : node.weights()->values()) energy += weight * weight;
    const auto gain = static_cast<float>(std::sqrt(1.5 * node.shape.channels / energy));
    for (float& weight : node.weights()->values()) weight *= gain;
  }
}

void write_model(const std::vector<std::string>& words) {
  Model model =
      before_training(words[2] == "branching" ? branching() : make_network(words[2]),
                      {.scale = std::stod(words[3]), .bayes_layers = std::stoi(words[4])});
  spread_weights(model.graph);
  model = prune(std::move(model), {std::stod(words[5]), from_name<Pruning>("pruning", words[6])});
  restore_gain(model.graph);
  model.trained = true;
  save_model(model, words[1]);
}

// Prints the fewest seconds per image that a call took.
void time_model(const std::vector<std::string>& words) {
  using Clock = std::chrono::steady_clock;
  Registry registry;
  register_onednn(registry);
  const Model model = load_model(words[1]);
  Predictor predictor(registry.evaluators.get(), model,
                      {.execution = {.threads = std::stoi(words[3])}});
  const int batch = std::stoi(words[2]);
  Tensor pixels({batch, static_cast<int>(model.graph.input_shape().size())});
  Random(0).fill_normal(pixels.values(), 0, 1);
  const Images images{model.graph.input_shape(), batch, [&](int index, std::span<float> values) {
                        std::ranges::copy(pixels.row(index), values.begin());
                      }};
  const auto time_call = [&] {
    const auto start = Clock::now();
    const Tensor probabilities = predictor.probabilities(images);
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  double best = time_call();
  for (double left = std::stod(words[4]); left > 0;) {
    const double seconds = time_call();
    best = std::min(best, seconds);
    left -= seconds;
  }
  std::cout << best / batch << '\n';
  for (const std::string& kernel : predictor.evaluator().kernels()) std::cerr << kernel << '\n';
}

}  // namespace

int main(int count, char** arguments) try {
  const std::vector<std::string> words(arguments + 1, arguments + count);
  if (words.size() == 7 && words[0] == "write") {
    write_model(words);
  } else if (words.size() == 5 && words[0] == "time") {
    time_model(words);
  } else {
    throw Error(
        "usage: bench_predict write M.bnn NET SCALE BAYES_LAYERS PRUNE PRUNING\n"
        "       bench_predict time M.bnn BATCH THREADS SECONDS");
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
