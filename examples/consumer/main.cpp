// The whole job with a network, data and an optimizer of our own: search, export and verify.
//
//   consumer FOLDER

#include <array>
#include <bnnopt/flow/deploy.hpp>
#include <bnnopt/flow/explore.hpp>
#include <bnnopt/ir/builder.hpp>
#include <bnnopt/ir/model_file.hpp>
#include <bnnopt/plugins/hls.hpp>
#include <bnnopt/plugins/onednn.hpp>
#include <iostream>

#include "hill_climber.hpp"

using namespace bnnopt;

namespace {

constexpr int side = 8;
constexpr Shape image_shape{.height = side, .width = side, .channels = 1};
constexpr int classes = 3;

// Noisy images with one bright line, whose direction is the class.
Dataset lines(int count, Seed seed) {
  Random random(seed);
  std::vector<std::uint8_t> pixels;
  std::vector<int> labels;
  for (int image = 0; image < count; ++image) {
    labels.push_back(image % classes);
    const int place = random.below(side);
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        const std::array across{y, x, (x + y) % side};
        pixels.push_back((across[labels.back()] == place ? 150 : 0) + random.below(100));
      }
    }
  }
  return {{.shape = image_shape, .class_names = {"level", "upright", "slanted"}}, pixels, labels};
}

Model network() {
  GraphBuilder net(image_shape);
  const NodeId edges = net.relu(net.conv(GraphBuilder::input(), 12, Window::same(3)));
  const NodeId hidden = net.relu(net.dense(net.flatten(net.max_pool(edges, 4)), 24));
  return net.finish({net.dense(hidden, classes)});
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw Error("usage: consumer FOLDER");
  const std::filesystem::path folder = argv[1];

  Registry registry;
  register_onednn(registry);
  register_hls(registry);
  register_hill_climber(registry);

  const Data data{.train = lines(1500, 1), .test = lines(300, 2)};
  const ExploreSummary study = explore(
      registry, network(), make_splits(data),
      {.folder = folder / "study",
       .trials = 12,
       .training = {.recipe = {.epochs = 10, .batch_size = 32}, .execution = {.threads = 1}},
       .optimizer = "hill-climber"});
  if (!study.best) throw Error("no design is feasible; give the search more trials");
  std::cout << "best of " << study.trials.size() << " trials: accuracy "
            << study.best->validation.accuracy << " at " << study.best->validation.flop_cached
            << " FLOP, down from " << study.baseline.flop_cached << '\n';

  const ExportSummary project =
      export_project(registry, load_model(study.best->model), data.train, folder / "hls",
                     {.emitter = "hls", .plan = {.max_dsp = 40}});
  const VerifySummary check = verify_project(registry, folder / "hls", data.test, {.images = 60});
  std::cout << "estimated latency: " << project.estimate.latency_cycles << " cycles\n"
            << "C simulation: accuracy " << check.accuracy << ", " << check.mismatches
            << " mismatches in " << check.images << " images\n";
  return check.mismatches == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
