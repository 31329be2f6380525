#include <algorithm>
#include <cmath>
#include <numeric>

#include "conformance/suite.hpp"
#include "support/catch.hpp"

namespace bnnopt::test {

namespace {

// The loss's slopes along some directions within one tensor.
struct Slopes {
  std::string tensor;
  Numbers analytic;
  Numbers numeric;
};

// The interpreter works in double precision, so the step can be too short to cross a ReLU's kink.
float nudged(float value, float sign) {
  return std::nextafter(value + sign * 0x1p-27F, value + sign);
}

// Moves element `only` of `tensor` both ways or, for -1, all elements with random signs.
void probe(Graph& graph, Tensor& tensor, const Tensor& gradient, const Images& images, int only,
           Random& random, Slopes& slopes) {
  const Tensor centre = tensor;
  Tensor behind = centre;
  double change = 0;
  double length = 0;
  for (int index = 0; index < tensor.size(); ++index) {
    if (only >= 0 && index != only) continue;
    const float sign = random.below(2) == 0 ? 1 : -1;
    tensor[index] = nudged(centre[index], sign);
    behind[index] = nudged(centre[index], -sign);
    const double moved = double{tensor[index]} - behind[index];
    change += moved * gradient[index];
    length = std::hypot(length, moved);
  }
  const double loss_ahead = reference_loss(graph, images);
  tensor = behind;
  slopes.numeric.push_back((loss_ahead - reference_loss(graph, images)) / length);
  slopes.analytic.push_back(change / length);
  tensor = centre;
}

std::vector<Slopes> measure_slopes(Graph graph, Graph gradients, const Images& images) {
  Random random(3);
  std::vector<Slopes> all;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const std::vector<Tensor*> tensors = trainable_tensors(graph[id]);
    for (std::size_t which = 0; which < tensors.size(); ++which) {
      const Tensor& gradient = *trainable_tensors(gradients[id]).at(which);
      REQUIRE(gradient.dims() == tensors[which]->dims());
      Slopes& slopes = all.emplace_back(Slopes{graph[id].name + "#" + std::to_string(which)});
      for (const int only : {-1, -1, -1, static_cast<int>(gradient.size()) - 1}) {
        probe(graph, *tensors[which], gradient, images, only, random, slopes);
      }
    }
  }
  return all;
}

void check_step(const TrainerFactory& make, const Graph& graph, int batch_size, int threads) {
  const Images images = random_images(graph.input_shape(), batch_size);
  const auto trainer = make(graph, f32_options(batch_size, threads));
  // An earlier step must leave nothing behind.
  run_step(*trainer, random_images(graph.input_shape(), batch_size, 2));
  const Step step = run_step(*trainer, images);
  CHECK(relative_error(step.logits, interpreted_logits(graph, images, training_pass)) < 1e-4);
  CHECK(step.loss == Approx(reference_loss(graph, images)).epsilon(1e-4));

  const std::vector<Slopes> all = measure_slopes(graph, trainer->gradients(), images);
  double steepest = 0;
  for (const Slopes& slopes : all) {
    for (const double slope : slopes.numeric) steepest = std::max(steepest, std::abs(slope));
  }
  REQUIRE(steepest > 1e-3);
  // A bias ahead of batch norm has no gradient, so each tensor's scale needs a floor.
  for (const auto& [tensor, analytic, numeric] : all) {
    double error = 0;
    double size = 0.02 * steepest;
    for (std::size_t index = 0; index < numeric.size(); ++index) {
      error += std::abs(analytic[index] - numeric[index]);
      size += std::abs(numeric[index]);
    }
    CAPTURE(tensor, analytic, numeric);
    CHECK(error / size < 2e-3);
  }
}

double dot(const Numbers& left, const Numbers& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

}  // namespace

TEST_CASE("trainers get each op's logits and gradients right", "[trainer]") {
  const std::vector<Case> cases = GENERATE(true, false) ? op_cases() : conv_cases();
  for (const auto& [backend, make] : trainers()) {
    for (const auto& [name, graph] : cases) {
      CAPTURE(backend, name);
      check_step(make, graph, 4, 1);
    }
  }
}

TEST_CASE("trainers get random networks' logits and gradients right", "[trainer]") {
  for (const auto& [backend, make] : trainers()) {
    for (const auto& [name, graph] : random_cases()) {
      CAPTURE(backend, name);
      check_step(make, graph, 5, 2);
    }
  }
}

TEST_CASE("gradients are right however a batch divides between threads", "[trainer]") {
  GraphBuilder net({8, 9, 1});
  const NodeId conv = net.conv(GraphBuilder::input(), 5, Window::same(3));
  const NodeId pooled = net.dropout(net.max_pool(net.relu(conv), 2), 0.25);
  const Graph without_norm = classifier_on(net, net.conv(pooled, 3, Window::same(3))).graph;
  const std::vector<std::pair<int, int>> divisions{{1, 1},   {2, 3},   {7, 2},  {7, 3},
                                                   {100, 1}, {131, 2}, {257, 3}};
  for (const auto& [backend, make] : trainers()) {
    for (const auto& [batch_size, threads] : divisions) {
      CAPTURE(backend, batch_size, threads);
      check_step(make, mixed_graph(), batch_size, threads);
      check_step(make, without_norm, batch_size, threads);
    }
  }
}

TEST_CASE("automatic precision gives gradients close to f32's", "[trainer][precision]") {
  std::vector<Case> cases = random_cases();
  for (Case& next : op_cases()) {
    if (next.name.ends_with(" 17 channels")) cases.push_back(std::move(next));
  }
  for (const auto& [backend, make] : trainers()) {
    for (const auto& [name, graph] : cases) {
      const Images images = random_images(graph.input_shape(), 32);
      TrainerOptions options = f32_options(images.count, 1);
      const auto exact = make(graph, options);
      options.execution.precision = Precision::automatic;
      const auto quick = make(graph, options);
      CAPTURE(backend, name, quick->platform());
      CHECK(relative_error(run_step(*quick, images).logits, run_step(*exact, images).logits) < 0.1);
      const Numbers actual = trainable_values(quick->gradients());
      const Numbers expected = trainable_values(exact->gradients());
      const double norm = std::sqrt(dot(actual, actual));
      const double expected_norm = std::sqrt(dot(expected, expected));
      CHECK(dot(actual, expected) / norm / expected_norm > 0.98);
      CHECK(norm / expected_norm == Approx(1).margin(0.05));
    }
  }
}

}  // namespace bnnopt::test
