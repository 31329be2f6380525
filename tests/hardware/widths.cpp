#include "bnnopt/flow/widths.hpp"

#include "bnnopt/learn/predictor.hpp"
#include "bnnopt/learn/reference.hpp"
#include "hardware/fixtures.hpp"
#include "support/refusal.hpp"

using namespace bnnopt;
using namespace bnnopt::test;

namespace {

const fixed::Layer& layer_called(const fixed::Network& network, std::string_view name) {
  return *std::ranges::find(network.layers, name, &fixed::Layer::name);
}

// Two classes, by the sign of x0 - 0.71 x1. The first layer copies its input, which it can do with
// weights of any width. The second holds the 0.71.
struct Task {
  Registry registry;
  Model model;
  Dataset data;

  Task() {
    registry.evaluators.add("reference", make_reference_evaluator);
    GraphBuilder net({.channels = 2});
    model = net.finish({net.dense(net.dense(0, 2), 2)});
    *model.graph[1].weights() = Tensor({2, 2}, {1, 0, 0, 1});
    *model.graph[2].weights() = Tensor({2, 2}, {4, -4 * 0.71F, 0, 0});
    std::vector<float> pixels(2 * 4000);
    Random(1).fill_normal(pixels, 0, 1);
    std::vector<int> labels(4000);
    for (int i = 0; i < 4000; ++i) labels[i] = pixels[2 * i] > 0.71F * pixels[2 * i + 1] ? 0 : 1;
    data = Dataset({{.channels = 2}, {"a", "b"}}, pixels, labels);
  }

  [[nodiscard]] WidthSummary choose(Quality margins, const QuantizeOptions& widest = {},
                                    int trials = 60) const {
    return choose_widths(
        registry, model, data, widest, {.samples = 1},
        {.margins = margins, .trials = trials, .validation_images = 2000, .threads = 1});
  }
};

}  // namespace

TEST_CASE("each layer can have widths of its own") {
  const Model model = random_lenet(0.9);
  const fixed::Network network =
      quantized(model, {12, 10, {{"conv2", 5}}, {{"conv1", 6}, {"input", 8}}});
  CHECK(layer_called(network, "conv1").as<fixed::Linear>()->weight_type.bits == 12);
  CHECK(layer_called(network, "conv2").as<fixed::Linear>()->weight_type.bits == 5);
  CHECK(network.input().type.bits == 8);
  CHECK(layer_called(network, "conv1").type.bits == 6);
  CHECK(layer_called(network, "pool1").type.bits == 6);
  CHECK(layer_called(network, "conv2").type.bits == 10);
  CHECK_REFUSED(quantized(model, {.layer_weight_bits = {{"pool1", 8}}}),
                "choose from conv1, conv2, dense1, dense2");
  CHECK_REFUSED(quantized(model, {.layer_activation_bits = {{"conv1", 3}}}), "of 'conv1' is 3");
  CHECK_REFUSED(quantized(model, {.integer_bits = 0}), "integer-bits is 0");
}

TEST_CASE("the papers' format has the same step and the same top everywhere") {
  constexpr FixedType paper{16, 6, true};
  for (Seed seed = 0; seed < 10; ++seed) {
    for (const fixed::Layer& layer : quantized(random_model(seed), {.integer_bits = 6}).layers) {
      CHECK(layer.type.fraction_bits() == paper.fraction_bits());
      CHECK(layer.type.max_code() == paper.max_code());
      if (const auto* linear = layer.as<fixed::Linear>()) CHECK(linear->weight_type == paper);
    }
  }
}

TEST_CASE("narrow weights clip an outlier, and weights that are on a grid stay there") {
  std::vector<float> weights(1000);
  Random(3).fill_normal(weights, 0, 0.25F);
  weights[0] = 3;
  const FixedType narrow = weight_type_for(weights, 4);
  CHECK(narrow.decode(narrow.max_code()) < 3);
  CHECK(weight_type_for(weights, 16) == FixedType{16, 3, true});
  weights[1] = -100;
  for (float& weight : weights) weight = static_cast<float>(narrow.decode(narrow.encode(weight)));
  CHECK(weight_type_for(weights, 4) == narrow);
}

TEST_CASE("errors that cancel do not pass for accuracy") {
  const Quality margins{0.001, 0.002, 0.05};
  CHECK(is_within({.images = 5000, .lost = 2, .gained = 1}, margins));
  CHECK_FALSE(is_within({.images = 5000, .lost = 30, .gained = 30}, margins));
  CHECK_FALSE(is_within({.images = 5000, .gained = 9, .expected_loss = 4, .expected_loss_error = 1},
                        margins));
  CHECK(is_within({.images = 1, .floating = {.ece = 0.1}}, margins));
  CHECK_FALSE(is_within({.images = 1, .fixed = {.ece = 0.003}}, margins));
  CHECK_FALSE(is_within({.images = 1, .floating = {.ape = 0.06}}, margins));
  CHECK_FALSE(is_within({.images = 1, .fixed = {.ape = 0.06}}, margins));
}

TEST_CASE_METHOD(Task, "widths narrow layer by layer, as far as the margins allow") {
  const WidthSummary tight = choose({0.004, 0.01, 0.05});
  CHECK(tight.quantize.weight_bits_of("dense1") == 4);
  CHECK(tight.quantize.weight_bits_of("dense2") > 4);
  CHECK(tight.quantize.weight_bits_of("dense2") < 12);

  // The summary describes the formats that it gives.
  const EvaluationSet set = make_splits({.train = data}, 2000).validation;
  const Comparison again =
      FloatBaseline(registry, model, set, {.samples = 1}).compare(quantize(model, tight.formats));
  CHECK(again.floating.accuracy == evaluate(registry, model, set, {.samples = 1}).accuracy);
  CHECK(again.fixed.accuracy == tight.validation.fixed.accuracy);
  CHECK(again.floating.accuracy - again.fixed.accuracy ==
        Approx((again.lost - again.gained) / 2000.0).margin(1e-9));
  CHECK(again.floating.accuracy - again.fixed.accuracy <= 0.004);

  const WidthSummary loose = choose({1, 1, 1});
  CHECK(loose.quantize.layer_weight_bits == LayerBits{{"dense1", 4}, {"dense2", 4}});
  CHECK(loose.quantize.layer_activation_bits ==
        LayerBits{{"input", 4}, {"dense1", 4}, {"dense2", 4}});
  CHECK(loose.validation.lost > 20);
  CHECK(loose.validation.expected_loss > 1);
  CHECK(loose.validation.expected_loss < loose.validation.lost);
  CHECK(choose({1, 1, 1}, {}, 3).trials == 3);
}

TEST_CASE_METHOD(Task, "a choice of widths is refused where it cannot be made") {
  CHECK_REFUSED(choose({0.002, 1, 1}, {4, 4}), "even the widest types miss a margin");
  CHECK_REFUSED(choose({-1, 1, 1}), "accuracy-margin is -1");
  CHECK_REFUSED(choose({1, 1, 1}, {}, 0), "bit-trials is 0");
  CHECK_REFUSED(choose_widths(registry, model, {}), "has a training split");
}
