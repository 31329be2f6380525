// A host may predict with several models at once. Each must give the bits that it gives alone.

#include <algorithm>
#include <array>
#include <barrier>
#include <future>
#include <memory>

#include "bnnopt/flow/design.hpp"
#include "bnnopt/flow/predict.hpp"
#include "bnnopt/learn/predictor.hpp"
#include "bnnopt/networks/networks.hpp"
#include "bnnopt/plugins/onednn.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/models.hpp"

namespace bnnopt::test {
namespace {

constexpr int image_count = 40;

Registry with_onednn() {
  Registry registry;
  register_onednn(registry);
  return registry;
}

// Between them they take the direct, Winograd and sparse kernels.
std::array<Model, 2> two_networks() {
  const Model whole = preview(make_network("vgg11"), {.scale = 0.15, .bayes_layers = 2});
  const Model pruned = preview(make_network("lenet5"), {.prune = 0.9, .bayes_layers = 2});
  return {with_random_tensors(whole, 1), with_random_tensors(pruned, 2)};
}

Images images_for(const Model& model, int side) {
  return random_images(model.graph.input_shape(), image_count, side + 1);
}

// `work(side, images)` for both sides, on two threads. Each waits for the other whenever it reads
// certain images, so that the runs overlap even on one core.
std::array<Tensor, 2> at_once(const std::array<Model, 2>& models, const auto& work) {
  std::barrier meeting(2);
  const auto run = [&](int side) {
    const auto leave = [](std::barrier<>* barrier) { barrier->arrive_and_drop(); };
    const std::unique_ptr<std::barrier<>, decltype(leave)> guard(&meeting);
    const Images images = images_for(models[side], side);
    return work(side, Images{images.shape, images.count, [&](int index, std::span<float> values) {
                               images.read(index, values);
                               // Only the first of two workers, since a side has one place there.
                               if (index < image_count / 2) meeting.arrive_and_wait();
                             }});
  };
  auto first = std::async(std::launch::async, run, 0);
  auto second = std::async(std::launch::async, run, 1);
  return {first.get(), second.get()};
}

void require_lone_bits(const std::array<Model, 2>& models, const auto& work) {
  // The threads go first, so that they also race for whatever is set up on first use.
  const std::array together = at_once(models, work);
  for (const int side : {0, 1}) {
    const Tensor alone = work(side, images_for(models[side], side));
    CHECK(together[side] == alone);
    REQUIRE_FALSE(std::ranges::equal(alone.row(0), alone.row(1)));
  }
}

TEST_CASE("two threads predict at once through one registry") {
  const Registry registry = with_onednn();
  std::array models = two_networks();
  // Equal layers share oneDNN's cached kernels.
  if (GENERATE(false, true)) models[1] = with_random_tensors(models[0], 3);
  const int threads = GENERATE(1, 2);
  CAPTURE(threads);
  require_lone_bits(models, [&](int side, const Images& images) {
    return predict(registry, models[side], images, {.samples = 4, .execution = {threads}})
        .probabilities;
  });
}

TEST_CASE("predictors that one thread has prepared run at once on others") {
  const Registry registry = with_onednn();
  for (Seed seed = 0; seed < random_model_seeds; seed += 2) {
    CAPTURE(seed);
    const std::array models{random_model(seed), random_model(seed + 1)};
    const EvaluatorOptions options{.samples = 6, .execution = {.threads = 1}};
    std::array predictors{Predictor(registry.evaluators.get(), models[0], options),
                          Predictor(registry.evaluators.get(), models[1], options)};
    for (Predictor& predictor : predictors) predictor.prepare(image_count);
    require_lone_bits(
        models, [&](int side, const Images& images) { return predictors[side].logits(images); });
  }
}

}  // namespace
}  // namespace bnnopt::test
