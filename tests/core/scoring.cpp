// The figures beyond the plain metrics: intervals, mutual information, FPR95 and diagrams.

#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "bnnopt/base/random.hpp"
#include "bnnopt/flow/evaluate.hpp"
#include "bnnopt/ir/builder.hpp"
#include "bnnopt/learn/reference.hpp"
#include "bnnopt/passes/bayesianize.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace bnnopt {
namespace {

using Numbers = std::vector<double>;

TEST_CASE("accuracy has Wilson's interval, which is not empty when all are right", "[scoring]") {
  const Tensor sure({10, 1}, std::vector<float>(10, 1));
  const Interval all = measure_accuracy(sure, std::vector<int>(10)).interval;
  CHECK(all.low == Approx(10 / (10 + 1.959964 * 1.959964)));
  CHECK(all.high == Approx(1));
}

TEST_CASE("FPR95 counts what passes with 95% of the familiar images", "[scoring]") {
  Numbers familiar(20);
  std::iota(familiar.begin(), familiar.end(), 1);
  CHECK(measure_fpr95(familiar, Numbers{0, 19, 19.5, 30}).value == 0.5);
  CHECK(measure_fpr95(familiar, familiar).value == 0.95);
  CHECK(measure_fpr95(Numbers{1}, Numbers{2}).value == 0);
}

TEST_CASE("mutual information is the samples' disagreement, not their doubt", "[scoring]") {
  // Two images of two samples: both unsure alike, and sure of different classes.
  const Tensor logits({2, 2, 2}, {1, 1, 1, 1, 500, 0, 0, 500});
  const Numbers information = mutual_informations(logits, 1);
  CHECK(information[0] == Approx(0).margin(1e-6));
  CHECK(information[1] == Approx(std::numbers::ln2));
  const double odds_of_three = 500 / std::log(3);
  CHECK(mutual_informations(logits, odds_of_three)[1] ==
        Approx(std::numbers::ln2 + 0.75 * std::log(0.75) + 0.25 * std::log(0.25)).epsilon(1e-4));
}

TEST_CASE("diagrams put certainty and uniform doubt in their end bins", "[scoring]") {
  const Tensor probabilities({3, 2}, {1, 0, 0.9375, 0.0625, 0.5, 0.5});
  const std::vector<ConfidenceBin> bins = reliability(probabilities, std::vector{0, 1, 0});
  CHECK(bins.at(9) == ConfidenceBin{2, 0.96875, 0.5});
  CHECK(bins.at(5) == ConfidenceBin{1, 0.5, 1});
  CHECK(bins.at(0) == ConfidenceBin{});
  std::vector<int> expected(entropy_bins);
  expected.front() = expected.at(6) = expected.back() = 1;
  CHECK(entropy_histogram(probabilities) == expected);
}

TEST_CASE("intervals hold the true value about 95% of the time", "[scoring]") {
  constexpr int repeats = 400;
  constexpr int images = 400;
  const double overconfidence = GENERATE(0.0, 0.1);
  Random random(1);
  std::map<std::string, int> held;
  const auto tally = [&](const char* name, const Measurement& measured, double truth) {
    held[name] += measured.interval.low <= truth && truth <= measured.interval.high ? 1 : 0;
  };
  for (int repeat = 0; repeat < repeats; ++repeat) {
    Tensor probabilities({images, 2});
    std::vector<int> labels;
    Numbers familiar;
    Numbers other;
    for (int image = 0; image < images; ++image) {
      const auto confidence = static_cast<float>(0.5 + random.uniform() / 2);
      probabilities.row(image)[0] = confidence;
      probabilities.row(image)[1] = 1 - confidence;
      labels.push_back(random.uniform() < confidence - overconfidence ? 0 : 1);
      familiar.push_back(random.normal());
      other.push_back(random.normal() + 2);
    }
    tally("accuracy", measure_accuracy(probabilities, labels), 0.75 - overconfidence);
    tally("ece", measure_ece(probabilities, labels), overconfidence);
    tally("brier", measure_brier(probabilities, labels), 1.0 / 3 + overconfidence);
    tally("auroc", measure_auroc(familiar, other), std::erfc(-1) / 2);
    tally("fpr95", measure_fpr95(familiar, other),
          std::erfc((2 - 1.644854) / std::numbers::sqrt2) / 2);
  }
  for (const auto& [name, count] : held) {
    CAPTURE(name, overconfidence);
    CHECK(count >= 0.92 * repeats);
    CHECK(count < (name == "ece" ? 0.995 : 0.98) * repeats);
  }
}

TEST_CASE("raw figures are the uncalibrated model's, and a study stores them all", "[scoring]") {
  Registry registry;
  registry.evaluators.add("reference", make_reference_evaluator);
  EvaluationSet set = test_set({.test = test::stripes(40, 1, {8, 8, 1})});
  set.out_of_distribution = test::stripes(20, 2, {8, 8, 1});
  GraphBuilder net({8, 8, 1});
  const NodeId hidden = net.relu(net.dense(net.flatten(GraphBuilder::input()), 16));
  Model model = bayesianize(initialize(net.finish({net.dense(hidden, 4)}), 1), {0.3});
  model.preprocessing = set.noise_like;

  const Metrics plain = evaluate(registry, model, set);
  model.temperature = 0.02;
  const Metrics metrics = evaluate(registry, model, set);
  CHECK(metrics.temperature == 0.02);
  CHECK(metrics.ape < plain.ape);
  CHECK(metrics.mutual_information > 0);
  CHECK(metrics.raw.size() == 9);
  for (const auto& [name, raw] : metrics.raw) {
    CAPTURE(name);
    CHECK(raw == values_of(plain).at(name));
    CHECK(metrics.intervals.at(name).low < values_of(metrics).at(name));
    CHECK(metrics.intervals.at(name).high >= values_of(metrics).at(name));
  }
  double ece = 0;
  for (const ConfidenceBin& bin : metrics.reliability) {
    ece += bin.images * std::abs(bin.accuracy - bin.confidence) / metrics.images;
  }
  CHECK(ece == Approx(metrics.ece));
  CHECK(metrics.clean_entropies != metrics.noise_entropies);

  CHECK(metrics_of(values_of(metrics)) == metrics);
  CHECK(metrics_of({{"accuracy", 0.5}, {"epochs", 3}}) == Metrics{.accuracy = 0.5});
}

}  // namespace
}  // namespace bnnopt
