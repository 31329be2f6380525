#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "bnnopt/flow/design.hpp"
#include "bnnopt/ir/builder.hpp"
#include "bnnopt/learn/predictor.hpp"
#include "bnnopt/learn/reference.hpp"
#include "bnnopt/networks/networks.hpp"
#include "bnnopt/plugins/onednn.hpp"
#include "support/catch.hpp"

namespace bnnopt {
namespace {

EvaluatorFactory backend() {
  Registry registry;
  register_onednn(registry);
  return registry.evaluators.get("onednn");
}

Images noise(const Model& model, int count) {
  return {model.graph.input_shape(), count,
          [](int index, std::span<float> values) { Random(7, index).fill_normal(values, 0, 1); }};
}

// Gives what is left of each layer enough weight that the image still reaches the logits.
Model enlivened(Model model) {
  Random random(3);
  for (Node& node : model.graph.nodes) {
    if (auto* norm = node.as<BatchNorm>()) random.fill_normal(norm->shift.values(), 0.1F, 0.1F);
    Tensor* weights = node.weights();
    if (weights == nullptr) continue;
    const double fan_in = static_cast<double>(weights->count_nonzero()) / weights->dim(0);
    for (float& weight : weights->values()) {
      if (weight != 0) weight = static_cast<float>(random.normal() * std::sqrt(2 / fan_in));
    }
    random.fill_normal(node.bias()->values(), 0.1F, 0.1F);
  }
  return model;
}

// The largest difference from the reference, relative to how far images move the logits.
double error_of(const Model& model, int count, const EvaluatorOptions& options) {
  const Images images = noise(model, count);
  const Sampling sampling{.seed = 5, .first_image = 1000};
  Predictor predictor(backend(), model, options);
  const Tensor actual = predictor.logits(images, sampling);
  REQUIRE(predictor.logits(images, sampling) == actual);
  const Tensor expected =
      Predictor(make_reference_evaluator, model, options).logits(images, sampling);
  float error = 0;
  float spread = 0;
  for (std::int64_t at = 0; at < actual.size(); ++at) {
    const float difference = std::abs(actual[at] - expected[at]);
    if (!(difference <= error)) error = std::isnan(difference) ? HUGE_VALF : difference;
    spread = std::max(spread, std::abs(expected[at] - expected[at % expected.row_size()]));
  }
  REQUIRE(spread > 0.01);
  return error / spread;
}

// Every op, with two exits that share a stochastic value.
Model medley(Shape input, MaskUnit unit) {
  GraphBuilder net(input);
  const NodeId stem = net.activation(net.conv(GraphBuilder::input(), 18, Window::same(3)),
                                     {.function = Function::relu6});
  const NodeId dropped = net.dropout(stem, 0.3, unit);
  const NodeId grouped = net.conv(dropped, 18, Window::same(3), {.groups = 3});
  const NodeId sum = net.activation(net.add(stem, grouped), {Function::leaky_relu, 0.2});
  const NodeId normal = net.activation(net.batch_norm(sum), {.function = Function::tanh});
  const NodeId pooled =
      net.pool(net.concat({normal, stem}), {Reduction::average, Window::same(3, 2)});
  const NodeId early = net.dense(net.flatten(pooled), 7);
  const Window skewed{{.size = 3, .stride = 2, .dilation = 2, .pad_before = 1, .pad_after = 3},
                      {.size = 2, .stride = 3, .pad_before = 1}};
  const NodeId late =
      net.pool(net.conv(net.add(sum, normal), 21, skewed), {Reduction::max, Window::same(2)});
  return net.finish({early, net.dense(net.dropout(net.flatten(late), 0.1), 7)});
}

TEST_CASE("the built-in networks match the reference, pruned or not", "[kernels]") {
  const auto [name, width] = GENERATE(table<std::string, double>(
      {{"lenet5", 0.95}, {"resnet18", 0.15}, {"vgg11", 0.2}, {"mlp", 0.7}}));
  const double rate = GENERATE(0.0, 0.9);
  CAPTURE(name, rate);
  const int layers = name == "mlp" ? 1 : 3;
  const Model model = enlivened(preview(
      make_network(name),
      {.scale = width, .prune = rate, .pruning = Pruning::uniform, .bayes_layers = layers}));
  CHECK(error_of(model, 3, {.samples = 3, .execution = {.threads = 1}}) < 2e-4);
  for (const std::string& kernel : backend()(model.graph, {})->kernels())
    CHECK(kernel.find("ref") == std::string::npos);
}

TEST_CASE("any size, chunk and mix of dense and pruned layers matches the reference", "[kernels]") {
  for (Seed seed = 0; seed < 24; ++seed) {
    Random random(seed);
    const Shape input{5 + random.below(8), 3 + random.below(30), 1 + random.below(20)};
    Model model = medley(input, seed % 2 == 0 ? MaskUnit::filter : MaskUnit::element);
    for (Node& node : model.graph.nodes) {
      if (node.weights() == nullptr || random.below(3) == 0) continue;
      for (float& weight : node.weights()->values()) weight *= random.below(8) == 0 ? 1 : 0;
    }
    const EvaluatorOptions options{.samples = 1 + random.below(40),
                                   .execution = {.threads = 1 + random.below(2)}};
    CAPTURE(seed, to_string(input), options.samples);
    CHECK(error_of(enlivened(model), 2 + random.below(4), options) < 2e-4);
  }
}

TEST_CASE("Winograd's tiles match the reference at any size and padding", "[kernels]") {
  for (Seed seed = 0; seed < 16; ++seed) {
    Random random(seed);
    const auto axis = [&] {
      return WindowAxis{.size = 3, .pad_before = random.below(3), .pad_after = random.below(3)};
    };
    GraphBuilder net({9 + random.below(6), 9 + random.below(12), 20 + random.below(20)});
    const int width = 20 + random.below(50);
    const NodeId first =
        net.activation(net.conv(GraphBuilder::input(), width, {axis(), axis()}), {Function::relu6});
    const NodeId inner = net.conv(net.dropout(first, 0.2), width, Window::same(3));
    const NodeId sum = net.add(net.conv(net.relu(inner), width, Window::same(3)), first);
    const Model model = enlivened(
        net.finish({net.dense(net.flatten(net.activation(sum, {Function::leaky_relu, 0.1})), 7)}));
    const EvaluatorOptions options{.samples = 2, .execution = {.threads = 1 + random.below(3)}};
    CAPTURE(seed, width);
    CHECK(error_of(model, 2 + random.below(2), options) < 2e-5);
    const std::vector<std::string> kernels = backend()(model.graph, options)->kernels();
    for (int layer = 0; layer < 3; ++layer)
      CHECK_THAT(kernels[layer], ContainsSubstring("winograd"));
  }
}

TEST_CASE("more passes than fit in the cache run in groups", "[kernels]") {
  const double rate = GENERATE(0.0, 0.85);
  const Model model = prune(medley({5, 6, 2}, MaskUnit::filter), {rate, Pruning::uniform});
  CHECK(error_of(enlivened(model), 2, {.samples = 1030}) < 2e-4);
}

TEST_CASE("threads that share the layers of one image give what one thread gives", "[kernels]") {
  const double rate = GENERATE(0.0, 0.9);
  const Model model =
      enlivened(preview(resnet18(), {.scale = 0.4, .prune = rate, .bayes_layers = 2}));
  const auto logits = [&](int threads) {
    return Predictor(backend(), model, {.execution = {threads}}).logits(noise(model, 1));
  };
  const Tensor alone = logits(1);
  const Tensor shared = logits(3);
  const float largest = std::ranges::max(alone.values());
  REQUIRE(largest > 0.01);
  for (std::int64_t at = 0; at < alone.size(); ++at)
    REQUIRE(std::abs(shared[at] - alone[at]) < 1e-4 * largest);
}

TEST_CASE("bf16 is honoured or refused") {
  const Model model = enlivened(medley({9, 9, 5}, MaskUnit::filter));
  try {
    const double error = error_of(model, 3, {.execution = {.precision = Precision::bf16}});
    CHECK(error > 2e-4);
    CHECK(error < 0.1);
  } catch (const Error& error) {
    CHECK(std::string(error.what()).starts_with("precision is bf16, but this CPU lacks it"));
  }
}

}  // namespace
}  // namespace bnnopt
