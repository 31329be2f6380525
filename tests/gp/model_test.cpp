#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "acquisition.hpp"
#include "bnnopt/search/hypervolume.hpp"
#include "front_improvement.hpp"
#include "normal.hpp"
#include "pooling.hpp"
#include "sobol.hpp"
#include "support/catch.hpp"
#include "surrogate.hpp"

namespace bnnopt::gp {

namespace {

// It ignores the third axis.
double wave(const Point& point) { return 40 + 7 * std::sin(6 * point[0]) + 3 * point[1]; }

Samples sample_wave(int count, double noise) {
  Random random(1);
  Samples samples{sobol_points(3, count, 1)};
  for (const Point& point : samples.points) {
    samples.values.push_back(wave(point) + noise * random.normal());
  }
  return samples;
}

void check_gradient(const Differentiable& function, Point point) {
  constexpr double step = 1e-5;
  Point gradient(point.size());
  Point unused(point.size());
  function(point, gradient);
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    point[axis] += step;
    const double above = function(point, unused);
    point[axis] -= 2 * step;
    const double below = function(point, unused);
    point[axis] += step;
    CHECK(gradient[axis] == Approx((above - below) / (2 * step)).epsilon(1e-4));
  }
}

}  // namespace

TEST_CASE("log expected improvement and log probability match 80-digit values") {
  // z, then both from mpmath.
  const std::vector<std::array<double, 3>> references{
      {10.0, 2.3025850929940457, -7.6198530241605261e-24},
      {1.0, 0.08002621884930694, -0.17275377902344989},
      {0.0, -0.91893853320467274, -0.69314718055994531},
      {-1.0, -2.4851210257126413, -1.8410216450092635},
      {-4.999, -16.73893981641274, -15.059812373671576},
      {-5.0, -16.74430116266099, -15.064998393988726},
      {-10.0, -55.553122036122356, -53.231285150512471},
      {-40.0, -808.29856835661996, -804.60844201375379},
      {-1000.0, -500014.73445209116, -500007.82669481218},
      {-1000000.0, -500000000028.54996, -500000000014.73445},
  };
  for (const auto& [z, improvement, probability] : references) {
    CHECK(log_improvement(z).value == Approx(improvement).epsilon(1e-12));
    CHECK(log_cdf(z).value == Approx(probability).epsilon(1e-12).margin(1e-15));
  }
}

TEST_CASE("log expected improvement is finite and rises from z = -1e6 to 10") {
  double before = -INFINITY;
  for (int index = -14500; index <= 3000; ++index) {
    const double z = std::sinh(index / 1000.0);
    const auto [value, slope] = log_improvement(z);
    REQUIRE((std::isfinite(value) && value > before));
    before = value;
    const double step = 1e-6 * (1 + std::abs(z));
    const double rise = log_improvement(z + step).value - log_improvement(z - step).value;
    REQUIRE(slope == Approx(rise / (2 * step)).epsilon(1e-5));
  }
}

TEST_CASE("Sobol points fill every bin of every axis, differently for each seed") {
  const std::vector<Point> points = sobol_points(5, 16, 3);
  for (int axis = 0; axis < 5; ++axis) {
    std::set<int> bins;
    for (const Point& point : points) bins.insert(static_cast<int>(point[axis] * 16));
    CHECK(bins.size() == 16);
  }
  CHECK(points != sobol_points(5, 16, 4));
}

TEST_CASE("the posterior of two samples equals the formula") {
  const auto matern = [](double distance) {
    const double r = std::sqrt(5.0) * distance / 0.5;
    return 2 * (1 + r + r * r / 3) * std::exp(-r);
  };
  const GaussianProcess model({{{0.2}, {0.8}}, {-1, 1}},
                              {std::log(0.5), std::log(2), std::log(0.1)});
  // The covariance has the eigenvectors (1, 1) and (-1, 1).
  const double even = matern(0.4) + matern(0.2);
  const double odd = matern(0.2) - matern(0.4);
  const double explained =
      (even * even / (2.1 + matern(0.6)) + odd * odd / (2.1 - matern(0.6))) / 2;
  const Prediction prediction = model.predict(std::vector<Point>{{0.6}}).front();
  CHECK(prediction.mean == Approx(odd / (2.1 - matern(0.6))));
  CHECK(prediction.deviation == Approx(std::sqrt(2 - explained)));
}

TEST_CASE("analytic gradients equal numerical ones") {
  const Samples samples = sample_wave(20, 0.5);
  const Hyperparameters logs{-1, -0.3, 0.4, 0.2, -3};
  check_gradient(log_posterior(samples), logs);

  Samples margins = samples;
  for (double& value : margins.values) value = 42 - value;
  Acquisition acquisition;
  acquisition.improve({samples, logs}, 45);
  acquisition.require({margins, logs});
  std::vector<GaussianProcess> gains;
  gains.emplace_back(samples, logs);
  gains.emplace_back(margins, logs);
  acquisition.extend(std::move(gains), {{38, 3}, {41, 1}}, {50, 10});
  Point gradient(3);
  for (const Point& point : sobol_points(3, 10, 2)) {
    check_gradient(std::cref(acquisition), point);
    CHECK(acquisition(point, gradient) == Approx(acquisition(std::span(&point, 1)).front()));
  }
}

TEST_CASE("expected hypervolume improvement is the mean over draws, and finite far behind") {
  const std::vector<Point> front{{0.9, 0.2, 0.4}, {0.5, 0.6, 0.5}, {0.1, 0.7, 0.9}, {-1, 2, 2}};
  const std::vector<Prediction> gains{{0.5, 0.3}, {0.4, 0.1}, {0.6, 0.5}};
  const Point ceiling{0.8, 100, 1};
  const OpenRegion region(3, front);
  Random random(1);
  constexpr int draws = 200'000;
  double sum = 0;
  Point drawn(3);
  for (int draw = 0; draw < draws; ++draw) {
    std::ranges::transform(gains, drawn.begin(), [&](const Prediction& gain) {
      return gain.mean + gain.deviation * random.normal();
    });
    std::ranges::transform(drawn, ceiling, drawn.begin(), std::ranges::min);
    sum += region.improvement(drawn);
  }
  const FrontImprovement improvement(front, ceiling);
  CHECK(std::exp(improvement(gains, {})) == Approx(sum / draws).epsilon(0.02));
  CHECK(std::isfinite(improvement(std::vector<Prediction>(3, {-5, 1e-6}), {})));
}

TEST_CASE("fitting finds the axes that matter, the noise and the function") {
  const double noise = GENERATE(0.0, 1.0);
  const Samples samples = sample_wave(100, noise);
  const Hyperparameters logs = fit_hyperparameters(samples);
  CHECK(logs[0] + 1 < logs[1]);
  CHECK(logs[1] < logs[2]);
  // The wave's own deviation is about 5.
  CHECK(5 * std::exp(logs[4] / 2) == Approx(noise).margin(0.25));
  const GaussianProcess model(samples, logs);
  const std::vector<Point> points = sobol_points(3, 50, 9);
  const std::vector<Prediction> predictions = model.predict(points);
  for (std::size_t index = 0; index < points.size(); ++index) {
    CHECK(predictions[index].deviation < 0.1 + noise);
    CHECK(std::abs(predictions[index].mean - wave(points[index])) <
          4 * predictions[index].deviation);
  }
}

TEST_CASE("adding samples later equals fitting them at once, duplicates included") {
  const Samples once = sample_wave(15, 0);
  const Hyperparameters logs{-1, 0, 0, 0, std::log(1e-7)};
  GaussianProcess grown(once, logs);
  grown.add(once);
  Samples twice = once;
  for (std::size_t index = 0; index < once.values.size(); ++index) {
    twice.points.push_back(once.points[index]);
    twice.values.push_back(once.values[index]);
  }
  const std::vector<Point> points = sobol_points(3, 20, 5);
  const auto expected = GaussianProcess(twice, logs).predict(points);
  const auto found = grown.predict(points);
  for (std::size_t index = 0; index < points.size(); ++index) {
    CHECK(found[index].mean == Approx(expected[index].mean));
    CHECK(found[index].deviation == Approx(expected[index].deviation));
  }
  CHECK_THROWS_AS(GaussianProcess(twice, {0, 0, 0, 0, -800}), Singular);
}

TEST_CASE("pools count every sample once, and leave the latest and the remote alone") {
  Samples samples = sample_wave(400, 1);
  samples.points[123] = {9, 9, 9};
  const std::vector<double> rates{1, 1, 1};
  CHECK(pool(samples, rates, 400).means.points == samples.points);

  const auto [means, counts, spreads] = pool(samples, rates, 40);
  CHECK(counts.size() == 40);
  CHECK(std::reduce(counts.begin(), counts.end()) == 400);
  CHECK(std::inner_product(counts.begin(), counts.end(), means.values.begin(), 0.0) ==
        Approx(std::reduce(samples.values.begin(), samples.values.end())));
  for (const int index : {123, 390, 399}) {
    CHECK(std::ranges::count(means.points, samples.points[index]) == 1);
  }
}

TEST_CASE("a model of 2,000 samples beats one of 250, and knows its error") {
  const Hyperparameters logs = fit_hyperparameters(sample_wave(100, 1));
  const std::vector<Point> points = sobol_points(3, 50, 9);
  const auto squared_error = [&](int count) {
    const auto predictions = GaussianProcess(sample_wave(count, 1), logs).predict(points);
    double sum = 0;
    for (std::size_t index = 0; index < points.size(); ++index) {
      const double error = predictions[index].mean - wave(points[index]);
      CHECK(std::abs(error) < 4 * predictions[index].deviation);
      sum += error * error;
    }
    return sum;
  };
  CHECK(squared_error(2000) < squared_error(250) / 2);
}

TEST_CASE("a front of 500 points on 4 axes leaves few boxes open") {
  std::vector<Point> front = sobol_points(4, 500, 1);
  for (Point& point : front) point[3] = 3 - point[0] - point[1] - point[2];
  CHECK(OpenRegion(4, front).boxes().size() < 10 * front.size());
}

TEST_CASE("500 near-duplicate points can be fitted, with constant values too") {
  const double spread = GENERATE(0.0, 1.0);
  Random random(2);
  Surrogate surrogate(compress_poor);
  for (int index = 0; index < 500; ++index) {
    surrogate.add({0.25 * (index % 3) + 1e-12 * random.normal(), 0.5},
                  3 + spread * (index % 3 > 0));
  }
  const Prediction prediction = surrogate.model().predict(std::vector<Point>{{0.5, 0.5}}).front();
  CHECK(prediction.mean == Approx(3 + spread).epsilon(1e-3));
  CHECK(prediction.deviation < 0.01);
}

TEST_CASE("warps keep order and sign, and tame outliers") {
  for (const Warp warp : {compress_poor, compress_negative, compress_large}) {
    std::vector<double> values{-1e9, -2, -1, -0.5, 0, 0.5, 1, 2};
    warp(values);
    CHECK(std::ranges::adjacent_find(values, std::greater_equal{}) == values.end());
    CHECK(values[4] == 0);
    CHECK(values[0] > -50);
  }
}

}  // namespace bnnopt::gp
