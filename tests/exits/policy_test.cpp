// Which exit answers, and how the threshold is chosen.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bnnopt/flow/evaluate.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "bnnopt/learn/predictor.hpp"
#include "bnnopt/passes/prune.hpp"
#include "bnnopt/plugins/onednn.hpp"
#include "support/compare.hpp"
#include "support/data.hpp"
#include "support/models.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt::test {
namespace {

// Logits of two classes that give the first these probabilities, as [images, samples].
Tensor logits_for(const std::vector<Numbers>& images) {
  Tensor logits({static_cast<int>(images.size()), static_cast<int>(images.front().size()), 2});
  for (std::int64_t at = 0; const Numbers& samples : images) {
    for (const double first : samples) {
      logits[at] = static_cast<float>(std::log(first / (1 - first)));
      at += 2;
    }
  }
  return logits;
}

TEST_CASE("the first exit that is sure enough answers, alone or with those before it") {
  // Three exits of two passes each, whose means are 0.6, 0.9 and 0.3.
  const Tensor logits = logits_for({{0.5, 0.7, 0.85, 0.95, 0.2, 0.4}});
  const auto check = [&](const ExitPolicy& policy, int exit, double probability) {
    CAPTURE(policy.threshold, name_of(policy.rule));
    const std::vector<Answer> answers = answers_of(logits, 3, 1, policy);
    CHECK(answers[0].exit == exit);
    CHECK(mean_probabilities(logits, 1, answers)[0] == Approx(probability));
  };
  check({0.55}, 0, 0.6);
  check({0.7}, 1, 0.75);
  check({0.8}, 2, 0.6);
  check({0.8, ExitRule::alone}, 1, 0.9);
  check({0.95, ExitRule::alone}, 2, 0.3);
  // However sure an exit is, a threshold of 1 holds every image back.
  CHECK(answers_of(Tensor({1, 2, 2}, {1e4, 0, 0, 0}), 2, 1, {1})[0].exit == 1);
}

TEST_CASE("a predictor that skips gives what all the logits say") {
  Registry registry;
  register_onednn(registry);
  std::array<int, 3> answered{};
  for (Seed seed = 0; seed < random_model_seeds; ++seed) {
    CAPTURE(seed);
    Model model = prune(random_model(seed), {seed % 3 == 0 ? 0 : 0.7, Pruning::uniform});
    const int exits = model.graph.exits();
    if (exits == 1) continue;
    model.temperature = 1.3;
    const Images images = random_images(model.graph.input_shape(), 75);
    const EvaluatorOptions options{.samples = seed % 4 == 0 ? 900 : 7,
                                   .execution = {1 + static_cast<int>(seed % 2)}};
    const Tensor logits =
        Predictor(registry.evaluators.get(), model, options).logits(images, {seed, 50});

    // Half of the images leave at once, and none is close to the threshold there.
    const int passes = logits.dim(1) / exits;
    const Tensor first =
        mean_probabilities(logits, 1.3, std::vector(75, Answer::at(0, passes, {})));
    Numbers sure(75);
    for (int image = 0; image < 75; ++image) sure[image] = std::ranges::max(first.row(image));
    std::ranges::sort(sure);
    if (sure[38] - sure[37] < 1e-5) continue;
    model.exit_policy = {std::midpoint(sure[37], sure[38]), static_cast<ExitRule>(seed / 2 % 2)};

    const std::vector<Answer> answers = answers_of(logits, exits, 1.3, model.exit_policy);
    const Predictions predictions =
        Predictor(registry.evaluators.get(), model, options).predict(images, {seed, 50});
    CHECK(std::ranges::equal(predictions.exits, answers, {}, {}, &Answer::exit));
    CHECK(relative_error(numbers(predictions.probabilities.values()),
                         numbers(mean_probabilities(logits, 1.3, answers).values())) < 1e-4);
    for (const int exit : predictions.exits) ++answered.at(exit);
  }
  CHECK(std::ranges::min(answered) > 75);
}

// The first exit is right when it is 96% sure, and guesses at 65%. The second is always right.
struct TwoKinds {
  explicit TwoKinds(int images) : labels(images) {
    std::vector<Numbers> samples(images);
    for (int image = 0; image < images; ++image)
      samples[image] = {std::array{0.96, 0.96, 0.65, 0.35}.at(image % 4), 0.999};
    logits = logits_for(samples);
  }
  [[nodiscard]] PolicyScore choose(const CalibrationOptions& options) const {
    return choose_calibration(logits, labels, {.exits = {{10, 10}, {30, 30}}}, 1, options);
  }

  std::vector<int> labels;
  Tensor logits;
};

TEST_CASE("the chosen threshold is the cheapest within the margin") {
  const TwoKinds data(least_images_to_choose_exits);
  const CalibrationOptions raw{.fits_temperature = false, .exit_rule = ExitRule::ensemble};
  const PolicyScore whole = data.choose({false, 1});
  CHECK(whole.flop_cached == 30);

  // Under the other rule the ECE stays as low as the ensemble's.
  const PolicyScore chosen = data.choose({.fits_temperature = false});
  CHECK(chosen.policy == ExitPolicy{0.95, ExitRule::alone});
  CHECK(chosen.accuracy == 1);
  CHECK(chosen.flop_cached == 20);
  CHECK(chosen.ece <= whole.ece);
  CHECK(data.choose(raw).policy.threshold == 1);

  CHECK(data.choose({.fits_temperature = false, .exit_margin = 0.3}).flop_cached == 10);
  CHECK(TwoKinds(least_images_to_choose_exits - 1).choose({}).policy == ExitPolicy{});
  CHECK_REFUSED(data.choose({.exit_margin = 2}), "exit-margin is 2");
}

TEST_CASE("a model file and a study keep the exit policy") {
  Registry registry;
  register_onednn(registry);
  const Dataset data = stripes(40);
  GraphBuilder net(data.shape());
  const NodeId pooled = net.flatten(net.max_pool(GraphBuilder::input(), 3));
  Model model = with_random_tensors(
      net.finish({net.dense(net.dropout(pooled, 0.2), 4), net.dense(net.dense(pooled, 9), 4)}), 1);
  model.preprocessing = measure_channels(data);
  model.exit_policy = {0, ExitRule::alone};
  const Tensor first = Predictor(registry.evaluators.get(), model)
                           .probabilities(preprocessed(data, model.preprocessing));
  model.exit_policy.threshold =
      std::midpoint(std::ranges::max(first.row(0)), std::ranges::max(first.row(1)));

  const ScratchFolder folder;
  save_model(model, folder / "m.bnn");
  CHECK(load_model(folder / "m.bnn") == model);

  const Metrics metrics = evaluate(registry, model, test_set({.test = data}));
  CHECK(metrics_of(values_of(metrics)) == metrics);
  CHECK(metrics.exit_policy == model.exit_policy);
  REQUIRE(metrics.exits.size() == 2);
  const auto [early, last] = std::pair(metrics.exits[0], metrics.exits[1]);
  CHECK(early.share > 0);
  CHECK(last.share == Approx(1 - early.share));
  CHECK(last.share > 0);
  CHECK(early.ensemble_ece == early.ece);
  CHECK(static_cast<double>(metrics.flop_cached) ==
        Approx(std::lerp(last.flop_cached, early.flop_cached, early.share)).margin(1));
  const Tensor predicted = Predictor(registry.evaluators.get(), model)
                               .probabilities(preprocessed(data, model.preprocessing));
  CHECK(metrics.nll == Approx(negative_log_likelihood(predicted, data.labels())));
}

}  // namespace
}  // namespace bnnopt::test
