#include <algorithm>
#include <future>
#include <stdexcept>

#include "bnnopt/passes/prune.hpp"
#include "conformance/suite.hpp"
#include "support/catch.hpp"

namespace bnnopt::test {

namespace {

constexpr Sampling sampling{.seed = 5, .first_image = 70'000};
constexpr double f32_tolerance = 5e-5;

// Every pass in full, so that it also checks what the reference evaluator caches.
Numbers expected_logits(const Graph& graph, const Images& images, int samples) {
  const int passes = passes_for(graph, samples);
  const int classes = graph.classes();
  Numbers all(images.count * graph.exits() * passes * classes);
  for (int pass = 0; pass < passes; ++pass) {
    const Numbers logits = interpreted_logits(
        graph, images, {sampling.seed, sampling.first_image, static_cast<std::uint32_t>(pass)});
    for (int row = 0; row < images.count * graph.exits(); ++row) {
      std::copy_n(&logits[row * classes], classes, &all[(row * passes + pass) * classes]);
    }
  }
  return all;
}

double error_of(const EvaluatorFactory& make, const Graph& graph, int count, int samples) {
  const Images images = random_images(graph.input_shape(), count);
  return relative_error(evaluated_logits(*make(graph, {samples, {1}}), images, sampling),
                        expected_logits(graph, images, samples));
}

Graph pruned(const Graph& graph, double rate) {
  return with_random_tensors(prune({graph}, {rate, Pruning::uniform}), 2).graph;
}

auto evaluators_and_reference() {
  auto all = evaluators();
  all.emplace_back("reference", make_reference_evaluator);
  return all;
}

}  // namespace

TEST_CASE("evaluators compute each op, dense and pruned", "[evaluator]") {
  const std::vector<Case> cases = GENERATE(true, false) ? op_cases() : conv_cases();
  for (const auto& [backend, make] : evaluators()) {
    for (const auto& [name, graph] : cases) {
      for (const double rate : {0.0, 0.7, 0.95}) {
        CAPTURE(backend, name, rate);
        CHECK(error_of(make, pruned(graph, rate), 3, 2) < f32_tolerance);
      }
    }
  }
}

TEST_CASE("evaluators compute random networks, dense and pruned", "[evaluator]") {
  for (const auto& [backend, make] : evaluators_and_reference()) {
    for (const auto& [name, graph] : random_cases()) {
      for (const double rate : {0.0, 0.8, 0.99}) {
        CAPTURE(backend, name, rate);
        CHECK(error_of(make, pruned(graph, rate), rate == 0.8 ? 19 : 3, 5) < f32_tolerance);
      }
    }
  }
}

TEST_CASE("evaluators compute the built-in networks on fast kernels", "[evaluator]") {
  for (const auto& [backend, make] : evaluators()) {
    for (const auto& [name, graph] : built_in_cases()) {
      for (const double rate : {0.0, 0.95}) {
        CAPTURE(backend, name, rate);
        const Graph network = pruned(graph, rate);
        const auto kernels = make(network, {})->kernels();
        CHECK(kernels.size() >= 3);
        CAPTURE(kernels);
        CHECK(reference_kernels(kernels).empty());
        CHECK(error_of(make, network, 1, 2) < f32_tolerance);
      }
    }
  }
}

TEST_CASE("evaluators take any number of samples", "[evaluator]") {
  for (const auto& [backend, make] : evaluators()) {
    for (const int samples : {1, 3, 10, 33, 1001}) {
      CAPTURE(backend, samples);
      CHECK(error_of(make, mixed_graph(), 2, samples) < f32_tolerance);
    }
    CHECK_THROWS_AS(make(mixed_graph(), {0}), Error);
  }
}

TEST_CASE("an image scores the same in any batch and on any number of threads", "[evaluator]") {
  const Graph graph = pruned(mixed_graph(), GENERATE(0.0, 0.9));
  const Images images = random_images(graph.input_shape(), 256);
  const Numbers expected = expected_logits(graph, images, 4);
  for (const auto& [backend, make] : evaluators()) {
    for (const int threads : {1, 2, 3}) {
      const auto evaluator = make(graph, {4, {threads}});
      const Numbers whole = evaluated_logits(*evaluator, images, sampling);
      CAPTURE(backend, threads);
      CHECK(relative_error(whole, expected) < f32_tolerance);
      for (const int batch : {1, 7}) {
        CAPTURE(batch);
        Numbers parts;
        for (int first = 0; first < 21; first += batch) {
          const Numbers part = evaluated_logits(*evaluator, part_of(images, first, batch),
                                                {sampling.seed, sampling.first_image + first});
          parts.insert(parts.end(), part.begin(), part.end());
        }
        CHECK(relative_error(parts, numbers(std::span(whole).first(parts.size()))) < 2e-6);
      }
      CHECK(evaluated_logits(*evaluator, part_of(images, 0, 0)).empty());
      CHECK(evaluated_logits(*evaluator, images, sampling) == whole);
    }
  }
}

TEST_CASE("samples differ if and only if the dropout rate is above 0", "[evaluator]") {
  const double rate = GENERATE(0.0, 0.25);
  const Graph graph = mixed_graph(rate);
  for (const auto& [backend, make] : evaluators_and_reference()) {
    const Numbers logits =
        evaluated_logits(*make(graph, {32, {1}}), random_images(graph.input_shape(), 4));
    REQUIRE(logits.size() == 4 * 32 * 5);
    for (auto row = logits.begin(); row != logits.end(); row += 16 * 5) {
      CAPTURE(backend, rate);
      CHECK(std::equal(row + 5, row + 16 * 5, row) == (rate == 0));
    }
  }
}

TEST_CASE("a sink that declines gets no later exit of that image", "[evaluator]") {
  const Graph graph = pruned(mixed_graph(), GENERATE(0.0, 0.8));
  const Images images = random_images(graph.input_shape(), 300);
  const Numbers expected = expected_logits(graph, images, 6);
  const int period = GENERATE(2, 3, 50);
  for (const auto& [backend, make] : evaluators_and_reference()) {
    std::vector<Numbers> seen(images.count);
    make(graph, {6, {2}})
        ->run(images, sampling, [&](int image, int, std::span<const float> logits) {
          seen[image].insert(seen[image].end(), logits.begin(), logits.end());
          return image % period == 1;
        });
    for (int image = 0; image < images.count; ++image) {
      CAPTURE(backend, image);
      const auto wanted = std::span(expected).subspan(image * 30, image % period == 1 ? 30 : 15);
      CHECK(relative_error(seen[image], numbers(wanted)) < f32_tolerance);
    }
  }
}

TEST_CASE("an evaluator passes exceptions on and stays usable", "[evaluator]") {
  const Graph graph = mixed_graph();
  const Images images = random_images(graph.input_shape(), 40);
  const Images broken{images.shape, images.count, [&](int index, std::span<float> values) {
                        if (index == 33) throw std::range_error("image");
                        images.read(index, values);
                      }};
  const LogitSink failing = [](int image, int, std::span<const float>) {
    return image != 33 ? true : throw std::range_error("sink");
  };
  for (const auto& [backend, make] : evaluators_and_reference()) {
    CAPTURE(backend);
    const auto evaluator = make(graph, {4, {2}});
    const Numbers before = evaluated_logits(*evaluator, images);
    CHECK_THROWS_WITH(evaluated_logits(*evaluator, broken), "image");
    CHECK_THROWS_WITH(evaluator->run(images, {}, failing), "sink");
    CHECK_THROWS_WITH(evaluated_logits(*evaluator, random_images({8, 9, 3}, 1)),
                      ContainsSubstring("8x9x3"));
    CHECK(evaluated_logits(*evaluator, images) == before);
  }
}

TEST_CASE("two evaluators run at once, on threads that did not make them", "[evaluator]") {
  const Graph graph = mixed_graph();
  const Images images = random_images(graph.input_shape(), 200);
  const Numbers expected = expected_logits(graph, images, 4);
  for (const auto& [backend, make] : evaluators()) {
    const auto start = [&, &factory = make] {
      return std::async(std::launch::async, [&, evaluator = factory(Graph(graph), {4, {2}})] {
        return evaluated_logits(*evaluator, images, sampling);
      });
    };
    auto first = start();
    auto second = start();
    CAPTURE(backend);
    CHECK(relative_error(first.get(), expected) < f32_tolerance);
    CHECK(relative_error(second.get(), expected) < f32_tolerance);
  }
}

}  // namespace bnnopt::test
