#include "bnnopt/hardware/head.hpp"
#include "bnnopt/learn/metrics.hpp"
#include "bnnopt/learn/predictor.hpp"
#include "hardware/fixtures.hpp"
#include "support/compare.hpp"
#include "support/refusal.hpp"

using namespace bnnopt;
using namespace bnnopt::test;

TEST_CASE("a fixed-point type rounds ties upwards and saturates") {
  const FixedType type{8, 4, true};
  CHECK(type.encode(1.03125) == 17);
  CHECK(type.encode(-1.03125) == -16);
  CHECK(type.encode(1e30) == 127);
  CHECK(type.encode(-1e30) == -128);
  CHECK(FixedType{8, 4, false}.encode(-1) == 0);
  CHECK(FixedType::holding(7.9, 8, true) == type);
  CHECK(FixedType::holding(7.99, 8, true) == FixedType{8, 5, true});
  CHECK(FixedType::holding(0.1, 8, false) == FixedType{8, -3, false});
  CHECK(FixedType::spanning(-128, 127, 4) == type);
  CHECK(FixedType::spanning(-128, 128, 4).bits == 9);
  CHECK(FixedType::spanning(-129, 127, 4).bits == 9);
}

TEST_CASE("the emulator follows the float model, with the same masks") {
  for (Seed seed = 0; seed < random_model_seeds; ++seed) {
    CAPTURE(seed);
    Model model = random_model(seed);
    model.temperature = 1.5;
    const Images images = random_images(model.graph.input_shape(), 11);
    const RunOptions run{.samples = 5, .sampling = {seed, 1000}};
    const Tensor expected = Predictor(make_reference_evaluator, model, {.samples = run.samples})
                                .probabilities(images, run.sampling);
    const Results results = emulate(quantized(model), images, run);
    const Tensor actual = results.probabilities();
    CHECK(relative_error(numbers(actual.values()), numbers(expected.values())) < 0.01);
    CHECK(results.entropy(3) == Approx(entropies(actual)[3]).margin(0.002));
  }
}

TEST_CASE("the emulator leaves at the exits at which the float model does") {
  std::array<int, 3> answered{};
  int others = 0;
  for (Seed seed = 0; seed < random_model_seeds; ++seed) {
    CAPTURE(seed);
    Model model = random_model(seed);
    if (model.graph.exits() == 1) continue;
    const Images images = random_images(model.graph.input_shape(), 12);
    const RunOptions run{.samples = 5, .sampling = {seed, 1000}};
    model.exit_policy = {dividing_threshold(quantized(model), images, run),
                         static_cast<ExitRule>(seed % 2)};
    const Predictions expected =
        Predictor(make_reference_evaluator, model, {.samples = run.samples})
            .predict(images, run.sampling);
    const Results results = emulate(quantized(model), images, run);
    const Tensor actual = results.probabilities();
    for (int image = 0; const int exit : results.answering_exits()) {
      if (exit == expected.exits[image]) {
        ++answered.at(exit);
        CHECK(relative_error(numbers(actual.row(image)),
                             numbers(expected.probabilities.row(image))) < 0.01);
      } else {
        ++others;
      }
      ++image;
    }
  }
  CHECK(std::ranges::min(answered) > 10);
  // Rounding decides for an image that lies on the threshold.
  CHECK(others < answered[0] / 20);
}

TEST_CASE("threads and batches do not change the emulator's results") {
  const fixed::Network network = quantized(random_model(3));
  const Images images = random_images(network.input().shape, 30);
  const Results all = emulate(network, images, {.threads = 1});
  REQUIRE(is_informative(all));
  CHECK(emulate(network, images, {.threads = 3}) == all);
  const Results part = emulate(network, part_of(images, 13, 1), {.sampling = {.first_image = 13}});
  CHECK(std::ranges::equal(part.of(0), all.of(13)));
  CHECK(emulate(network, images, {.sampling = {.seed = 1}}) != all);
  CHECK_THROWS_AS(emulate(network, images, {.threads = 1}, [](const Progress&) { return false; }),
                  Cancelled);
  CHECK_REFUSED(emulate(network, images, {.samples = 0}), "samples is 0");
  CHECK_REFUSED(emulate(network, random_images({2, 2, 9}, 1)), "2x2x9");
}

TEST_CASE("the emulator drops units at the stated rate, independently") {
  const MaskWitness witness;
  MaskWitness::check(emulate(witness.network, witness.images, MaskWitness::run));
}

TEST_CASE("a dropout rate that is set at run time equals one that is built in") {
  const auto with_rate = [](double rate) {
    GraphBuilder net({.channels = 30});
    return classifier_on(net, net.dropout(0, rate));
  };
  const Images images = random_images({.channels = 30}, 16);
  const fixed::Network network = quantized(with_rate(0.1));
  for (const double rate : {0.0, 0.1, 0.4}) {
    const Tensor expected =
        Predictor(make_reference_evaluator, with_rate(rate)).probabilities(images);
    const Tensor actual = emulate(network, images, {.dropout = rate}).probabilities();
    CHECK(relative_error(numbers(actual.values()), numbers(expected.values())) < 0.002);
  }
  CHECK(emulate(network, images, {.dropout = 0.1}) == emulate(network, images));
  CHECK_REFUSED(emulate(network, images, {.dropout = 1}), "dropout is 1; use 0 to 0.999");
  CHECK_REFUSED(emulate(quantized(with_rate(0)), images, {.dropout = 0.1}), "no dropout layer");
  CHECK_REFUSED(quantized(with_rate(0.9999)), "the hardware takes up to 0.999");
}

TEST_CASE("saturation is counted layer by layer") {
  GraphBuilder net({.channels = 2});
  Model model = net.finish({net.dense(0, 2)});
  *model.graph[1].weights() = Tensor({2, 2}, {20, 0, 0, 1});
  const Images images{{.channels = 2}, 11, [](int index, std::span<float> values) {
                        std::ranges::fill(values, static_cast<float>(index - 5));
                      }};
  // The first output leaves -32 to 32 for all but three inputs.
  const auto counts = count_saturation(quantized(model, {.integer_bits = 6}), images);
  REQUIRE(counts.size() == 1);
  CHECK(counts[0].layer == "dense1");
  CHECK(counts[0].saturated == 8);
  CHECK(counts[0].values == 22);
  CHECK(count_saturation(quantized(model, {.integer_bits = 8}), images).empty());
}

TEST_CASE("accumulators hold the worst input, and no more") {
  for (Seed seed = 0; seed < random_model_seeds; ++seed) {
    const fixed::Network network = quantized(random_model(seed));
    for (const fixed::Layer& layer : network.layers) {
      const auto* linear = layer.as<fixed::Linear>();
      if (linear == nullptr) continue;
      const FixedType input = network.source(layer).type;
      std::int64_t worst = 0;
      for (std::size_t filter = 0; filter < linear->filters.size(); ++filter) {
        for (const int sign : {-1, 1}) {
          std::int64_t sum = std::max<std::int64_t>(0, sign * linear->biases[filter]);
          for (const fixed::Weight& weight : linear->filters[filter]) {
            sum += std::max(sign * weight.code * input.min_code(),
                            sign * weight.code * input.max_code());
          }
          worst = std::max(worst, sum);
        }
      }
      CHECK(worst <= linear->accumulator.max_code() + 1);
      CHECK(worst > linear->accumulator.max_code() / 2);
    }
  }
}

TEST_CASE("tiny weights beside a large bias still fit a DSP's accumulator") {
  GraphBuilder net({.channels = 3});
  Model model = net.finish({net.dense(0, 2)});
  *model.graph[1].weights() = Tensor({2, 3}, 1e-9F);
  *model.graph[1].bias() = Tensor({2}, {100, 99});
  const fixed::Network network = quantized(model);
  CHECK(network.layers[1].as<fixed::Linear>()->accumulator.bits <= 48);
  CHECK(emulate(network, random_images({.channels = 3}, 1)).probabilities()[0] ==
        Approx(1 / (1 + std::exp(-1))).margin(1e-3));
}

TEST_CASE("the softmax is within 0.001, and never changes the order of two classes") {
  Random random(5);
  const FixedType type{16, 6, true};
  double worst = 0;
  int reversals = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::vector<std::int32_t> logits(10);
    const int spread = 1 << (1 + trial % 15);
    for (std::int32_t& logit : logits) logit = random.below(spread) - spread / 2;
    std::vector<std::uint64_t> sums(10);
    head::add_softmax(logits, type, sums);
    double total = 0;
    for (const std::int32_t logit : logits) total += std::exp(type.decode(logit));
    for (int c = 0; c < 10; ++c) {
      const double exact = std::exp(type.decode(logits[c])) / total;
      worst = std::max(worst, std::abs(static_cast<double>(sums[c]) / 65536 - exact));
      if (logits[c] > logits[0] && sums[c] < sums[0]) ++reversals;
    }
  }
  CHECK(worst < 1e-3);
  CHECK(reversals == 0);
}

TEST_CASE("quantization refuses what it cannot represent") {
  Model model = random_model(1);
  CHECK_REFUSED(quantized(model, {.weight_bits = 17}), "weight-bits is 17");
  CHECK_REFUSED(quantized(model, {.activation_bits = 3}), "activation-bits is 3");
  CHECK_REFUSED(quantize(model, {}), "0 formats");
  Node& last = model.graph[model.graph.outputs.back()];
  *last.bias() = Tensor({last.shape.channels}, 1e9F);
  CHECK_REFUSED(quantized(model), "'" + last.name + "' reaches");
}
