#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

#include "maximize.hpp"

namespace bnnopt::gp {

/// Values at points of the unit cube. There is at least one.
struct Samples {
  std::vector<Point> points;
  std::vector<double> values;
};

/// Logarithms of a length scale per axis, then of the signal's variance and the noise's. The
/// variances are relative to that of the samples.
using Hyperparameters = std::vector<double>;

/// The samples admit no model in double precision.
class Singular : public std::runtime_error {
 public:
  Singular() : std::runtime_error("the Gaussian process cannot be fitted") {}
};

/// The log marginal likelihood plus the log prior, up to a constant, and its gradient.
[[nodiscard]] Differentiable log_posterior(const Samples& samples);
/// Those that maximise it.
[[nodiscard]] Hyperparameters fit_hyperparameters(const Samples& samples);

/// Of the function itself, without the noise.
struct Prediction {
  double mean = 0;
  double deviation = 0;
};

/// Gaussian process regression with a Matérn 5/2 kernel and a constant mean. Beyond a few hundred
/// samples it pools neighbours, so that its cost is linear in their number.
class GaussianProcess {
 public:
  /// Throws `Singular`.
  GaussianProcess(const Samples& samples, const Hyperparameters& hyperparameters);
  GaussianProcess(GaussianProcess&&) noexcept;
  GaussianProcess& operator=(GaussianProcess&&) noexcept;
  ~GaussianProcess();

  /// Cheaper than a new model. The scale of the values stays that of the first samples.
  void add(const Samples& samples);

  /// Cheaper than `predict`: linear in the number of samples.
  [[nodiscard]] double mean(std::span<const double> point) const;
  [[nodiscard]] std::vector<Prediction> predict(std::span<const Point> points) const;
  /// Also writes the derivatives of both figures along each axis.
  Prediction predict(std::span<const double> point, std::span<Prediction> gradient) const;

 private:
  struct Posterior;
  std::unique_ptr<Posterior> posterior_;
};

}  // namespace bnnopt::gp
