// The oneDNN trainer's fast paths: that a graph which should take one does, and gets the same
// result.

#include <algorithm>

#include "conformance/suite.hpp"
#include "support/catch.hpp"

namespace bnnopt::test {

namespace {

bool uses(const Trainer& trainer, const std::string& kernel) {
  return std::ranges::any_of(trainer.kernels(), [&](const std::string& line) {
    return line.find(kernel) != std::string::npos;
  });
}

// Trainers in f32 and in automatic precision.
auto exact_and_quick(const Graph& graph, int batch_size, int threads) {
  const auto make = backends().trainers.get("onednn");
  const TrainerOptions exact = f32_options(batch_size, threads);
  TrainerOptions quick = exact;
  quick.execution.precision = Precision::automatic;
  return std::pair(make(graph, exact), make(graph, quick));
}

// Has each op that must know how images are interleaved. Smooth activations and average pools keep
// the rounding of bf16 from tipping a gradient one way or the other.
Graph small_maps(bool with_norm) {
  GraphBuilder net({9, 7, 3});
  const Activation tanh{Function::tanh};
  NodeId x = net.activation(net.conv(GraphBuilder::input(), 19, Window::same(3)), tanh);
  x = net.dropout(x, 0.25, MaskUnit::element);
  NodeId branch = net.conv(net.dropout(x, 0.25), 19, Window::same(3));
  if (with_norm) branch = net.batch_norm(branch);
  x = net.concat({net.add(branch, x), net.conv(x, 130, Window::valid(1))});
  x = net.pool(net.activation(x, tanh), {Reduction::average, Window::same(2)});
  return classifier_on(net, net.conv(x, 6, Window::same(3, 2))).graph;
}

}  // namespace

TEST_CASE("interleaved images give f32's logits and gradients", "[trainer][onednn]") {
  const bool with_norm = GENERATE(false, true);
  // One block of images, several, and shards of several threads.
  const auto [batch_size, threads] =
      GENERATE(std::pair(34, 2), std::pair(192, 1), std::pair(272, 1), std::pair(96, 3));
  const Graph graph = small_maps(with_norm);
  const Images images = random_images(graph.input_shape(), batch_size);
  const auto [exact, quick] = exact_and_quick(graph, batch_size, threads);
  CAPTURE(with_norm, batch_size, threads, quick->kernels());
  CHECK(uses(*quick, "interleaved") == quick->platform().ends_with(", bf16"));
  CHECK(relative_error(run_step(*quick, images).logits, run_step(*exact, images).logits) < 0.03);
  CHECK(relative_error(trainable_values(quick->gradients()), trainable_values(exact->gradients())) <
        0.03);
}

TEST_CASE("weight gradients by swapped convolutions are f32's", "[trainer][onednn]") {
  Random random(5);
  const auto random_axis = [&] {
    const int size = 1 + random.below(4);
    return WindowAxis{size, 1 + random.below(3), 1 + random.below(2), random.below(size),
                      random.below(size + 1)};
  };
  int swapped = 0;
  for (int trial = 0; trial < 60; ++trial) {
    GraphBuilder net({7 + random.below(2), 7 + random.below(2), 8 + random.below(30)});
    const NodeId conv = net.conv(
        net.conv(GraphBuilder::input(), 8 + random.below(30), Window::same(3), {.bias = false}),
        1 + random.below(70), {random_axis(), random_axis()}, {.bias = false});
    const Graph graph = classifier_on(net, conv).graph;
    const Images images = random_images(graph.input_shape(), 32 << (trial % 3));
    const auto [exact, quick] = exact_and_quick(graph, images.count, 1);
    run_step(*exact, images);
    run_step(*quick, images);
    CAPTURE(trial, quick->kernels());
    CHECK(relative_error(numbers(quick->gradients()[conv].weights()->values()),
                         numbers(exact->gradients()[conv].weights()->values())) < 0.03);
    swapped += uses(*quick, "conv2 backward weights, swapped") ? 1 : 0;
    if (!quick->platform().ends_with("AVX-512 with bf16, bf16")) return;
  }
  CHECK(swapped > 30);
}

TEST_CASE("a convolution skips the losers of its max-pool", "[trainer][onednn]") {
  const auto make = backends().trainers.get("onednn");
  const int pool = GENERATE(2, 3, 5);
  const int filters = GENERATE(1, 7, 35);
  const Window window = GENERATE(Window::same(3), Window::same(5, 2),
                                 Window{{.size = 2, .dilation = 2}, {.size = 3, .pad_after = 2}});
  // A leaky ReLU that leaks nothing is a ReLU that no fast path knows.
  const auto network = [&](const Activation& activation) {
    GraphBuilder net({13, 11, 2});
    const NodeId conv =
        net.conv(net.conv(GraphBuilder::input(), 5, Window::same(3)), filters, window);
    return classifier_on(net, net.max_pool(net.activation(conv, activation), pool)).graph;
  };
  const Images images = random_images({13, 11, 2}, 7);
  const auto fused = make(network({Function::relu}), f32_options(7, 2));
  const auto plain = make(network({Function::leaky_relu, 0}), f32_options(7, 2));
  CAPTURE(pool, filters, fused->kernels());
  if (pool > 2) CHECK(uses(*fused, "sparse"));
  if (pool == 2)
    CHECK(uses(*fused, "quads") != (fused->platform().find("baseline") != std::string::npos));
  CHECK_FALSE((uses(*plain, "sparse") || uses(*plain, "quads")));
  CHECK(relative_error(run_step(*fused, images).logits, run_step(*plain, images).logits) < 1e-5);
  CHECK(relative_error(trainable_values(fused->gradients()), trainable_values(plain->gradients())) <
        1e-4);
}

}  // namespace bnnopt::test
