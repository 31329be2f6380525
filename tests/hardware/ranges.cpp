#include "bnnopt/learn/reference.hpp"
#include "hardware/fixtures.hpp"

using namespace bnnopt;
using namespace bnnopt::test;

TEST_CASE("ranges are those of the reference interpreter") {
  for (Seed seed = 0; seed < random_model_seeds; ++seed) {
    const Graph graph = prune(random_model(seed), {0.5, Pruning::uniform}).graph;
    // One whole batch of the emulator's kernel, and a part of one.
    const Images images = random_images(graph.input_shape(), 11);
    const std::vector<double> ranges = measure_ranges(graph, images);
    const std::vector<Values> values = interpret(graph, images, {});
    for (NodeId id = 0; id < graph.size(); ++id) {
      CAPTURE(seed, graph[id].name);
      const auto [lowest, highest] = std::ranges::minmax(values[id].data);
      CHECK(ranges[id] == Approx(std::max(-lowest, highest)).epsilon(1e-12));
    }
  }
}
