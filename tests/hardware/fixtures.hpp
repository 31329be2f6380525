#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "bnnopt/hardware/emulator.hpp"
#include "bnnopt/hardware/formats.hpp"
#include "bnnopt/hardware/planner.hpp"
#include "bnnopt/ir/builder.hpp"
#include "bnnopt/networks/networks.hpp"
#include "bnnopt/passes/bayesianize.hpp"
#include "bnnopt/passes/fold.hpp"
#include "bnnopt/passes/prune.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/models.hpp"

namespace bnnopt::test {

inline fixed::Network quantized(const Model& model, const QuantizeOptions& options = {}) {
  const Model folded = fold_temperature(fold_batch_norm(model));
  const Graph& graph = folded.graph;
  const auto ranges = measure_ranges(graph, random_images(graph.input_shape(), 24));
  return quantize(folded, choose_formats(graph, ranges, options));
}

inline Model random_lenet(double pruning, int bayes_layers = 1) {
  return bayesianize(prune(with_random_tensors(lenet5(), 1), {pruning, Pruning::uniform}),
                     {.bayes_layers = bayes_layers});
}

/// The least that has a window, a dropout and weights. It takes the images of `stripes`.
inline Model small_model(const Dataset& data) {
  GraphBuilder net(data.shape());
  Model model = with_random_tensors(
      net.finish({net.dense(net.dropout(net.flatten(net.max_pool(0, 7)), 0.1), 4)}), 1);
  model.preprocessing = measure_channels(data);
  return model;
}

/// A skip connection around a 5 x 5 window, on images 12 pixels wide.
inline Model skip_model() {
  GraphBuilder net({12, 12, 2});
  const NodeId skip = net.conv(0, 4, Window::same(1));
  return classifier_on(net, net.add(skip, net.conv(skip, 4, Window::same(5))));
}

/// A threshold that about half of `images` pass at the first exit.
inline double dividing_threshold(const fixed::Network& network, const Images& images,
                                 RunOptions run) {
  run.exit_threshold = 0;
  const Tensor first = emulate(network, images, run).probabilities();
  std::vector<float> sure(images.count);
  for (int image = 0; image < images.count; ++image)
    sure[image] = std::ranges::max(first.row(image));
  std::ranges::sort(sure);
  return (sure[(images.count - 1) / 2] + sure[(images.count + 1) / 2]) / 2;
}

/// `text`, with the first `from` replaced.
inline std::string edited(std::string text, std::string_view from, std::string_view to) {
  REQUIRE(text.find(from) != std::string::npos);
  return text.replace(text.find(from), from.size(), to);
}

/// Every kernel, with a residual, two cached values, a deterministic exit and odd windows.
inline Model every_op() {
  GraphBuilder net({9, 8, 3});
  // Its last column lies wholly in the padding.
  const Window odd{{3, 1, 2, 3, 1}, {2, 1, 1, 0, 2}};
  const NodeId stem = net.activation(net.conv(0, 6, odd), {Function::relu6});
  const NodeId early = net.dense(
      net.flatten(net.pool(net.max_pool(stem, 4), {Reduction::average, Window::valid(2)})), 5);
  NodeId value = net.conv(net.dropout(stem, 0.2), 6, Window::same(3), {.groups = 3});
  value =
      net.relu(net.add(net.batch_norm(net.activation(value, {Function::leaky_relu, 0.1})), stem));
  value = net.pool(value, {Reduction::average, Window::same(3, 2)});
  value = net.concat({net.activation(value, {Function::tanh}), value, net.conv(value, 3, {})});
  value =
      net.dropout(net.pool(value, {Reduction::max, Window::same(2, 3)}), 0.3, MaskUnit::element);
  value = net.activation(net.dense(net.flatten(net.relu(value)), 7), {Function::sigmoid});
  return with_random_tensors(net.finish({early, net.dense(value, 5)}), 2);
}

/// Every fourth image is far outside the calibrated ranges, so that values saturate.
inline Images with_extremes(const Images& images) {
  return {images.shape, images.count, [images](int index, std::span<float> values) {
            images.read(index, values);
            for (float& value : values) value *= index % 4 == 3 ? 1000 : 1;
          }};
}

/// A random graph, with widths, exits, budgets and engines that also vary with the seed.
struct RandomDesign {
  Images images;
  RunOptions run;
  Plan plan;

  explicit RandomDesign(int seed) : run{.samples = 1 + seed % 11, .threads = 1} {
    const Model model = random_model(seed);
    images = with_extremes(random_images(model.graph.input_shape(), 16));
    fixed::Network network = quantized(model, {16 - seed % 5 * 3, 16 - seed % 3 * 5});
    if (network.exits() > 1 && seed % 4 > 0)
      network.exit_policy = {dividing_threshold(network, images, run),
                             static_cast<ExitRule>(seed % 2)};
    plan = make_plan(
        network,
        {.max_dsp = seed % 2 == 0 ? 100 : 1000, .max_lut = 100'000, .engines = 1 + seed % 3});
  }
};

/// Whether most words of `results` are not zero, and most images have words of their own.
inline bool is_informative(const Results& results) {
  int repeats = 0;
  for (int image = 1; image < results.images(); ++image)
    repeats += std::ranges::equal(results.of(image), results.of(image - 1)) ? 1 : 0;
  return 2 * std::ranges::count(results.words, 0U) < std::ssize(results.words) &&
         2 * repeats < results.images() - 1;
}

/// A network whose results show its masks. Its logits are a constant image behind two dropouts, so
/// a sample shares its probability equally among the units that both keep.
struct MaskWitness {
  static constexpr int units = 256;
  static constexpr double rate = 0.25;
  static constexpr RunOptions run{.samples = 2, .sampling = {.seed = 7}};

  Images images{{.channels = units}, 100, [](int /*index*/, std::span<float> values) {
                  std::ranges::fill(values, 16.0F);
                }};
  fixed::Network network = [&] {
    GraphBuilder net(images.shape);
    const Graph graph = net.finish({net.dropout(net.dropout(0, rate), rate)}).graph;
    return quantize({graph}, choose_formats(graph, measure_ranges(graph, images)));
  }();

  /// Checks the drop rate, and that layers, samples, images and units draw independently.
  static void check(const Results& results) {
    constexpr double keep = (1 - rate) * (1 - rate);
    const auto samples_keeping = [&](int image, int unit) {
      const double shares = results.of(image)[unit] / 65536.0 * 2 * keep * units;
      return shares < 0.1 ? 0 : shares < 1.41 ? 1 : 2;
    };
    const auto check_share = [&](double expected, auto&& holds) {
      double hits = 0;
      double trials = 0;
      for (int image = 1; image < results.images(); ++image) {
        for (int unit = 1; unit < units; ++unit, ++trials) hits += holds(image, unit) ? 1 : 0;
      }
      // Five standard deviations.
      CHECK(hits / trials == Approx(expected).margin(5 * std::sqrt(0.25 / trials)));
    };
    const double binomial[] = {(1 - keep) * (1 - keep), 2 * keep * (1 - keep), keep * keep};
    double agreement = 0;
    for (int count = 0; count <= 2; ++count) {
      check_share(binomial[count], [&](int i, int u) { return samples_keeping(i, u) == count; });
      agreement += binomial[count] * binomial[count];
    }
    check_share(agreement,
                [&](int i, int u) { return samples_keeping(i, u) == samples_keeping(i - 1, u); });
    check_share(agreement,
                [&](int i, int u) { return samples_keeping(i, u) == samples_keeping(i, u - 1); });
  }
};

}  // namespace bnnopt::test
