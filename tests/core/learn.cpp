#include <algorithm>
#include <cmath>
#include <set>

#include "bnnopt/data/augment.hpp"
#include "bnnopt/data/split.hpp"
#include "bnnopt/flow/evaluate.hpp"
#include "bnnopt/learn/calibrate.hpp"
#include "bnnopt/learn/loss.hpp"
#include "bnnopt/learn/predictor.hpp"
#include "bnnopt/learn/recipe.hpp"
#include "support/compare.hpp"
#include "support/data.hpp"
#include "support/models.hpp"
#include "support/refusal.hpp"

namespace bnnopt::test {

namespace {

using Labels = std::vector<int>;

std::vector<float> image_of(const Images& images, int index) {
  std::vector<float> values(images.shape.size());
  images.read(index, values);
  return values;
}

// Each image is one value, its own number.
Dataset numbered(const Labels& labels) {
  std::vector<float> pixels(labels.size());
  for (std::size_t at = 0; at < pixels.size(); ++at) pixels[at] = static_cast<float>(at);
  return {{{}, {"a", "b", "c"}}, pixels, labels};
}

std::set<float> members_of(const Dataset& data) {
  const Images images = preprocessed(data, {});
  std::set<float> members;
  for (int index = 0; index < data.size(); ++index) members.insert(image_of(images, index)[0]);
  return members;
}

}  // namespace

TEST_CASE("metrics give hand-worked values", "[learn]") {
  const Tensor probabilities({3, 2}, {0.75, 0.25, 0.5, 0.5, 0, 1});
  const Labels labels{0, 1, 1};
  CHECK(accuracy(probabilities, labels) == Approx(2.0 / 3));
  CHECK(negative_log_likelihood(probabilities, labels) == Approx(-std::log(0.375) / 3));
  CHECK(brier_score(probabilities, labels) == Approx((0.125 + 0.5) / 3));
  CHECK(average_entropy(probabilities) == Approx((0.5623351 + std::log(2)) / 3));
  CHECK(std::isfinite(negative_log_likelihood(probabilities, Labels{0, 0, 0})));
  CHECK(auroc(Numbers{3, 1, 2}, Numbers{2, 4}) == 0.75);
  CHECK_REFUSED(accuracy(probabilities, Labels{0, 1}), "2 labels");
  CHECK_REFUSED(accuracy(probabilities, Labels{0, 1, 2}), "label 2");
}

TEST_CASE("ECE is top-label, with a confidence of 1 in the last bin", "[learn]") {
  const Tensor sure({2, 2}, {0.95, 0.05, 1, 0});
  CHECK(expected_calibration_error(sure, Labels{0, 1}) == Approx(0.475));
  CHECK(expected_calibration_error(sure, Labels{0, 1}, 100) == Approx(0.525));
  CHECK(expected_calibration_error(Tensor({2, 2}, {1, 0, 0, 1}), Labels{0, 1}) == 0);
  // Binning by the second class's probability would give 0.5.
  CHECK(expected_calibration_error(Tensor({2, 2}, {0.75, 0.25, 0.25, 0.75}), Labels{0, 0}) == 0.25);
  CHECK_REFUSED(expected_calibration_error(sure, Labels{0, 1}, 0), "ece-bins is 0");
}

TEST_CASE("a prediction averages probabilities, not logits", "[learn]") {
  // The mean logits, (-5, -5, 0), would pick the last class.
  const float four = std::log(4.0F);
  const Tensor logits({1, 2, 3}, {2 * four, -10 - 2 * four, 0, -10 - four, four, 0});
  const Tensor mean = mean_probabilities(logits, 1);
  CHECK(relative_error(numbers(mean.values()), {8.0 / 17, 0.4, 0.1 + 0.5 / 17}) < 1e-4);
  CHECK(mean_probabilities(Tensor({1, 1, 2}, {2 * four, 0}), 2)[0] == Approx(0.8));
  CHECK(mean_probabilities(Tensor({1, 1, 2}, {1e4, -1e4}), 1)[0] == 1);
}

TEST_CASE("a predictor averages all exits and passes, with or without progress", "[learn]") {
  GraphBuilder net({1, 1, 6});
  const NodeId hidden = net.dropout(net.batch_norm(net.dense(GraphBuilder::input(), 8)), 0.3);
  Model model = with_random_tensors(net.finish({net.dense(hidden, 3), net.dense(hidden, 3)}), 1);
  model.temperature = 2;
  const Images images = random_images({1, 1, 6}, 1100);
  Numbers expected(1100 * 3);
  for (std::uint32_t pass = 0; pass < 2; ++pass) {
    Numbers powers = interpreted_logits(model.graph, images, {9, 0, pass});
    for (double& value : powers) value = std::exp(value / 2);
    for (std::size_t at = 0; at < powers.size(); ++at) {
      const double* row = &powers[at / 3 * 3];
      expected[at / 6 * 3 + at % 3] += powers[at] / (row[0] + row[1] + row[2]) / 4;
    }
  }
  Predictor predictor(make_reference_evaluator, model, {4});
  const Tensor probabilities = predictor.probabilities(images, {9});
  CHECK(relative_error(numbers(probabilities.values()), expected) < 1e-5);
  CHECK(predictor.probabilities(images, {9}, [](auto&) { return true; }) == probabilities);
  const Tensor from_logits = mean_probabilities(predictor.logits(images, {9}), 2);
  CHECK(relative_error(numbers(from_logits.values()), expected) < 1e-5);
  CHECK_THROWS_AS(predictor.logits(images, {}, [](auto&) { return false; }), Cancelled);
}

TEST_CASE("calibration finds the temperature that the labels were drawn at", "[learn]") {
  const double temperature = GENERATE(0.4, 1.0, 3.0);
  Random random(2);
  Tensor logits({5000, 1, 2});
  random.fill_normal(logits.values(), 0, static_cast<float>(2 * temperature));
  const Tensor truth = mean_probabilities(logits, temperature);
  Labels labels(5000);
  for (int at = 0; at < 5000; ++at) labels[at] = random.uniform() < truth.row(at)[0] ? 0 : 1;
  CHECK(fit_temperature(logits, labels) == Approx(temperature).epsilon(0.08));
  // A few images, all right, are no reason for certainty.
  CHECK(fit_temperature(Tensor({2, 1, 2}, {1, 0, 0, 1}), Labels{0, 1}) > 0.5);
}

TEST_CASE("the loss is cross-entropy plus the exits' distance from their mean", "[learn]") {
  const float three = std::log(3.0F);
  std::vector<float> gradient(2);
  CHECK(classification_loss(std::vector{three, 0.0F}, 2, 1, gradient) == Approx(std::log(4)));
  CHECK(relative_error(numbers(gradient), {0.75, -0.75}) < 1e-6);
  CHECK(classification_loss(std::vector{1000.0F, 0.0F}, 2, 1, gradient) == Approx(1000));

  gradient.resize(4);
  CHECK(classification_loss(std::vector{1.0F, 1.0F, 5.0F, 5.0F}, 2, 0, gradient) ==
        Approx(2 * std::log(2) + 8));
  CHECK(relative_error(numbers(gradient), {-2.5, -1.5, 1.5, 2.5}) < 1e-6);
}

TEST_CASE("with a teacher, half of the loss is the softened cross-entropy", "[learn]") {
  // Softened, the logits give 3/4 and 1/4.
  const std::vector logits{std::log(9.0F), 0.0F};
  std::vector<float> gradient(2);
  CHECK(classification_loss(logits, 2, 0, gradient, std::vector{0.5F, 0.5F}) ==
        Approx(-std::log(0.9) / 2 - std::log(0.75) - std::log(0.25)));
  CHECK(relative_error(numbers(gradient), {-0.05 + 0.25, 0.05 - 0.25}) < 1e-6);
}

TEST_CASE("schedules start and end where they say", "[learn]") {
  CHECK(rate_factor(Schedule::one_cycle, 0) < 0.1);
  CHECK(rate_factor(Schedule::one_cycle, 0.2) == Approx(1));
  CHECK(rate_factor(Schedule::one_cycle, 1) == Approx(0).margin(1e-9));
  CHECK(rate_factor(Schedule::cosine, 0.5) == Approx(0.5));
  CHECK(rate_factor(Schedule::step, 0.6) == 0.1);
  CHECK(rate_factor(Schedule::constant, 0.9) == 1);
}

TEST_CASE("a data set checks what it is given", "[data]") {
  const Dataset::Description two{{1, 2, 1}, {"a", "b"}};
  CHECK_REFUSED(Dataset(two, std::vector<float>(3), {0, 1}), "3 values are not 2 images");
  CHECK_REFUSED(Dataset(two, std::vector<float>(4), {0, 2}), "image 1 has the label 2");
  CHECK_REFUSED(Dataset(two, std::vector<float>{0, 0, 0, INFINITY}, {0, 1}), "image 1 holds");
  const Dataset part = numbered({0, 1, 2, 0}).subset(std::array{3, 2, 1}).first(2);
  CHECK(members_of(part) == std::set<float>{2, 3});
  CHECK(numbers(part.labels()) == Numbers{0, 2});
  CHECK_REFUSED(part.subset(std::array{2}), "no image 2");
}

TEST_CASE("a holdout is disjoint, in proportion and seeded", "[data]") {
  Labels labels(801, 0);
  labels.resize(1000, 1);
  labels.push_back(2);
  const Dataset data = numbered(labels);
  const auto [train, validation] = hold_out(data, 0, 1);
  CHECK(std::ranges::count(validation.labels(), 0) == 80);
  CHECK(std::ranges::count(validation.labels(), 1) == 20);
  CHECK(train.size() == 901);
  std::set<float> all = members_of(train);
  all.merge(members_of(validation));
  CHECK(all == members_of(data));
  CHECK(members_of(hold_out(data, 0, 1).validation) == members_of(validation));
  CHECK(members_of(hold_out(data, 0, 2).validation) != members_of(validation));
  CHECK(numbers(hold_out(data, 998, 1).train.labels()) == Numbers{0, 1, 2});
  CHECK(hold_out(numbered(Labels(60'000, 0)), 0, 1).validation.size() == 5000);
  CHECK_REFUSED(hold_out(data, 999, 1), "998 can be spared");
}

TEST_CASE("validation and test have their own images and noise", "[data]") {
  const Data data{stripes(100, 1), stripes(20, 2)};
  const Splits splits = make_splits(data);
  CHECK(splits.train.size() == 80);
  CHECK(splits.validation.labelled.size() == 20);
  CHECK(splits.test.labelled.size() == 20);
  CHECK(splits.test.noise_seed != splits.validation.noise_seed);
  CHECK(test_set(data).noise_seed == splits.test.noise_seed);
  CHECK(test_set(data).noise_like == measure_channels(data.train));
  CHECK_REFUSED(make_splits({.test = data.test}), "no training images");
  CHECK_REFUSED(test_set({.train = data.train}), "no test images");
}

TEST_CASE("preprocessing standardizes each channel", "[data]") {
  const Dataset data({{1, 1, 3}, {"a"}}, std::vector<float>{1e7, 2, 5, 1e7 + 4, 8, 5}, {0, 0});
  const Preprocessing measured = measure_channels(data);
  CHECK(measured == Preprocessing{{1e7 + 2, 5, 5}, {2, 3, 1}});
  CHECK(image_of(preprocessed(data, measured), 1) == std::vector<float>{1, 1, 0});
  CHECK_REFUSED(preprocessed(data, {{0}, {1}}), "1 channels");
}

TEST_CASE("noise has the data's mean and deviation, unclipped", "[data]") {
  const Shape shape{101, 101, 2};
  const Preprocessing like{{30, 200}, {80, 10}};
  const Images noise = gaussian_noise(shape, 2, like, {{0, 100}, {1, 5}}, 1);
  const std::vector<float> image = image_of(noise, 0);
  const Preprocessing measured = measure_channels(Dataset({shape, {"a"}}, image, {0}));
  CHECK(measured.mean[0] == Approx(30).margin(3));
  CHECK(measured.mean[1] == Approx(20).margin(0.1));
  CHECK(measured.deviation[0] == Approx(80).epsilon(0.03));
  CHECK(measured.deviation[1] == Approx(2).epsilon(0.03));
  CHECK(std::ranges::min(image) < -200);
  CHECK(image_of(noise, 0) == image);
  CHECK(image_of(noise, 1) != image);
}

TEST_CASE("augmentation makes every shift and mirror image, and nothing else", "[data]") {
  const int shift = GENERATE(0, 1, 2, 9);
  const bool flip = GENERATE(false, true);
  const Images one = random_images({3, 4, 2}, 1);
  const std::vector<float> source = image_of(one, 0);
  std::set<std::vector<float>> expected;
  for (int down = -std::min(shift, 2); down <= std::min(shift, 2); ++down) {
    for (int right = -std::min(shift, 3); right <= std::min(shift, 3); ++right) {
      for (const bool mirrored : {false, flip}) {
        std::vector<float> image(24);
        for (int at = 0; at < 24; ++at) {
          const int y = std::clamp(at / 8 - down, 0, 2);
          const int x = std::clamp(at / 2 % 4 - right, 0, 3);
          image[at] = source[y * 8 + (mirrored ? 3 - x : x) * 2 + at % 2];
        }
        expected.insert(image);
      }
    }
  }
  const Images copies{one.shape, 1000, [&](int, std::span<float> values) { one.read(0, values); }};
  const Images images = augmented(copies, {shift, flip}, 1);
  std::set<std::vector<float>> seen;
  for (int index = 0; index < images.count; ++index) seen.insert(image_of(images, index));
  CHECK(seen == expected);
  CHECK(image_of(images, 5) == image_of(images, 5));
}

}  // namespace bnnopt::test
