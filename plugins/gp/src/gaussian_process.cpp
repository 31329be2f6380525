#include "gaussian_process.hpp"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>
#include <utility>

#include "pooling.hpp"

namespace bnnopt::gp {

namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// A model's cost grows with the cube of its rows, so samples beyond these counts are pooled.
constexpr std::size_t max_first_rows = 256;
constexpr std::size_t max_added_rows = 128;

// A normal prior on a logarithm, cut off at both ends.
struct Prior {
  double mean;
  double deviation;
  double low;
  double high;
};

// Length scales grow with the cube's diagonal. The floor on the noise is far above rounding error,
// so that even equal points leave the covariance positive definite.
std::vector<Prior> priors_for(std::size_t axes) {
  const double length = 0.3 * std::sqrt(static_cast<double>(axes));
  std::vector<Prior> priors(axes, {std::log(length), 1, std::log(0.01), std::log(50)});
  priors.push_back({0, 1.5, std::log(0.01), std::log(100)});
  priors.push_back({std::log(1e-3), 3, std::log(1e-7), std::log(2)});
  return priors;
}

Eigen::Map<const VectorXd> as_vector(std::span<const double> values) {
  return {values.data(), std::ssize(values)};
}

// Row i is point i.
MatrixXd as_rows(std::span<const Point> points) {
  MatrixXd rows(std::ssize(points), std::ssize(points.front()));
  for (Index row = 0; row < rows.rows(); ++row) rows.row(row) = as_vector(points[row]);
  return rows;
}

// Takes values to mean 0 and variance 1.
struct Standardizer {
  explicit Standardizer(std::span<const double> values)
      : offset(as_vector(values).mean()),
        scale(std::sqrt((as_vector(values).array() - offset).square().mean())) {
    if (scale <= 1e-12 * std::abs(offset)) scale = 1;
  }
  [[nodiscard]] VectorXd operator()(std::span<const double> values) const {
    return (as_vector(values).array() - offset) / scale;
  }

  double offset;
  double scale;
};

struct Kernel {
  explicit Kernel(std::span<const double> logs)
      : rates((-as_vector(logs.first(logs.size() - 2)).array()).exp() * std::sqrt(5.0)),
        signal(std::exp(logs[logs.size() - 2])),
        noise(std::exp(logs.back())) {}

  // Writes the covariance of `point` with each of `rows`. `falloff` gets the f for which the
  // derivative along an axis of `point` is f x rate² x (row - point).
  void apply(const Eigen::Ref<const MatrixXd>& rows,
             const Eigen::Ref<const VectorXd, 0, Eigen::InnerStride<>>& point,
             Eigen::Ref<VectorXd> covariance, Eigen::Ref<VectorXd> falloff) const {
    auto distance = covariance.array();
    distance.setZero();
    for (Index axis = 0; axis < rates.size(); ++axis) {
      distance += ((rows.col(axis).array() - point[axis]) * rates[axis]).square();
    }
    distance = distance.sqrt();
    auto decay = falloff.array();
    decay = (-distance).exp() * (signal / 3);
    for (Index row = 0; row < rows.rows(); ++row) {
      const double r = distance[row];
      covariance[row] = decay[row] * (3 + r * (3 + r));
      falloff[row] = decay[row] * (1 + r);
    }
  }

  // The lower triangles of the same between all `rows`, with the noise.
  [[nodiscard]] std::pair<MatrixXd, MatrixXd> matrices(const MatrixXd& rows) const {
    const Index count = rows.rows();
    MatrixXd covariance = MatrixXd::Zero(count, count);
    MatrixXd falloff = covariance;
    for (Index row = 0; row < count; ++row) {
      const Index below = count - row;
      apply(rows.bottomRows(below), rows.row(row).transpose(), covariance.col(row).tail(below),
            falloff.col(row).tail(below));
    }
    covariance.diagonal().array() += noise;
    return {std::move(covariance), std::move(falloff)};
  }

  // The covariance of `rows` with each of `points`.
  [[nodiscard]] MatrixXd between(const MatrixXd& rows, std::span<const Point> points) const {
    MatrixXd covariance(rows.rows(), std::ssize(points));
    VectorXd falloff(rows.rows());
    for (Index index = 0; index < covariance.cols(); ++index) {
      apply(rows, as_vector(points[index]), covariance.col(index), falloff);
    }
    return covariance;
  }

  [[nodiscard]] Pools pooled(const Samples& samples, std::size_t limit) const {
    return pool(samples, {rates.data(), static_cast<std::size_t>(rates.size())}, limit);
  }

  // The lower triangle of the covariance of their mean values. A mean has less noise than a sample,
  // but misses the value at the pool's centre by the function's curvature, whose variance is about
  // the signal's in these units of distance.
  [[nodiscard]] MatrixXd among(const Pools& pools) const {
    MatrixXd covariance = matrices(as_rows(pools.means.points)).first;
    covariance.diagonal().array() +=
        noise * (as_vector(pools.counts).array().inverse() - 1) +
        signal * (as_vector(pools.spreads).array().square() / 8).min(1);
    return covariance;
  }

  /// √5 over each length scale.
  ArrayXd rates;
  double signal;
  double noise;
};

MatrixXd factor_of(const MatrixXd& covariance) {
  const Eigen::LLT<MatrixXd> cholesky(covariance);
  if (cholesky.info() != Eigen::Success) throw Singular();
  return cholesky.matrixL();
}

// The Cholesky factor of a covariance K, and the regression of values y on it.
struct Regression {
  Regression(const MatrixXd& covariance, const VectorXd& values) : factor(factor_of(covariance)) {
    fit(values);
  }

  // Appends samples, given their covariance with the earlier ones and with each other.
  void extend(MatrixXd across, MatrixXd among) {
    const MatrixXd whitened = whiten(std::move(across));
    among.selfadjointView<Eigen::Lower>().rankUpdate(whitened.transpose(), -1);
    const Index size = factor.rows() + among.rows();
    factor.conservativeResizeLike(MatrixXd::Zero(size, size));
    factor.bottomRows(among.rows()) << whitened.transpose(), factor_of(among);
  }

  // L⁻¹ x, for the factor L.
  template <class Matrix>
  [[nodiscard]] Matrix whiten(Matrix x) const {
    factor.triangularView<Eigen::Lower>().solveInPlace(x);
    return x;
  }
  // K⁻¹ x, given L⁻¹ x.
  [[nodiscard]] VectorXd finish_solving(VectorXd whitened) const {
    factor.triangularView<Eigen::Lower>().transpose().solveInPlace(whitened);
    return whitened;
  }

  // The most likely constant mean counts a cluster of points about once, unlike their average.
  void fit(const VectorXd& values) {
    const auto ones = whiten<VectorXd>(VectorXd::Ones(values.size()));
    const VectorXd whitened = whiten(values);
    mean = ones.dot(whitened) / ones.squaredNorm();
    weights = finish_solving(whitened - mean * ones);
    if (!weights.allFinite()) throw Singular();
  }

  MatrixXd factor;
  double mean = 0;
  /// K⁻¹ (y - mean).
  VectorXd weights;
};

}  // namespace

Differentiable log_posterior(const Samples& samples) {
  return [rows = as_rows(samples.points), values = Standardizer(samples.values)(samples.values),
          priors = priors_for(samples.points.front().size())](std::span<const double> logs,
                                                              std::span<double> gradient) {
    const Index count = rows.rows();
    const Index axes = rows.cols();
    const Kernel kernel(logs);
    const auto [covariance, falloff] = kernel.matrices(rows);
    const Regression regression(covariance, values);

    // Each derivative is half the sum of `pull` times the covariance's derivative. Only lower
    // triangles are filled, which makes up for that half everywhere but on the diagonal.
    const MatrixXd inverse_factor = regression.whiten<MatrixXd>(MatrixXd::Identity(count, count));
    MatrixXd pull = regression.weights * regression.weights.transpose();
    pull.selfadjointView<Eigen::Lower>().rankUpdate(inverse_factor.transpose(), -1);
    std::ranges::fill(gradient, 0);
    for (Index row = 0; row + 1 < count; ++row) {
      const Index below = count - row - 1;
      const auto pulls = pull.col(row).tail(below).array();
      gradient[axes] += (pulls * covariance.col(row).tail(below).array()).sum();
      for (Index axis = 0; axis < axes; ++axis) {
        const auto offsets = rows.col(axis).tail(below).array() - rows(row, axis);
        gradient[axis] += (pulls * falloff.col(row).tail(below).array() * offsets.square()).sum() *
                          kernel.rates[axis] * kernel.rates[axis];
      }
    }
    gradient[axes] += pull.trace() * kernel.signal / 2;
    gradient[axes + 1] = pull.trace() * kernel.noise / 2;

    double value =
        -regression.weights.dot(values) / 2 - regression.factor.diagonal().array().log().sum();
    for (std::size_t index = 0; index < priors.size(); ++index) {
      const double surprise = (logs[index] - priors[index].mean) / priors[index].deviation;
      value -= surprise * surprise / 2;
      gradient[index] -= surprise / priors[index].deviation;
    }
    return value;
  };
}

Hyperparameters fit_hyperparameters(const Samples& samples) {
  Hyperparameters start;
  Box box;
  for (const Prior& prior : priors_for(samples.points.front().size())) {
    start.push_back(prior.mean);
    box.low.push_back(prior.low);
    box.high.push_back(prior.high);
  }
  return maximize(log_posterior(samples), std::move(start), box, 0.01);
}

struct GaussianProcess::Posterior {
  Posterior(const Samples& samples, const Kernel& prior)
      : Posterior(prior.pooled(samples, max_first_rows), prior, Standardizer(samples.values)) {}
  Posterior(const Pools& pools, Kernel prior, Standardizer standardizer)
      : kernel(std::move(prior)),
        standardize(standardizer),
        rows(as_rows(pools.means.points)),
        values(standardize(pools.means.values)),
        regression(kernel.among(pools), values) {}

  // The covariance of `point` with the samples, and its falloff.
  [[nodiscard]] std::pair<VectorXd, VectorXd> links(std::span<const double> point) const {
    std::pair result{VectorXd(rows.rows()), VectorXd(rows.rows())};
    kernel.apply(rows, as_vector(point), result.first, result.second);
    return result;
  }
  [[nodiscard]] double mean(const Eigen::Ref<const VectorXd>& covariance) const {
    return standardize.offset +
           standardize.scale * (regression.mean + covariance.dot(regression.weights));
  }
  [[nodiscard]] double deviation(const Eigen::Ref<const VectorXd>& whitened) const {
    return standardize.scale * std::sqrt(std::max(kernel.signal - whitened.squaredNorm(), 1e-12));
  }

  Kernel kernel;
  Standardizer standardize;
  MatrixXd rows;
  VectorXd values;
  Regression regression;
};

GaussianProcess::GaussianProcess(const Samples& samples, const Hyperparameters& hyperparameters)
    : posterior_(std::make_unique<Posterior>(samples, Kernel(hyperparameters))) {}
GaussianProcess::GaussianProcess(GaussianProcess&&) noexcept = default;
GaussianProcess& GaussianProcess::operator=(GaussianProcess&&) noexcept = default;
GaussianProcess::~GaussianProcess() = default;

void GaussianProcess::add(const Samples& samples) {
  if (samples.points.empty()) return;
  auto& [kernel, standardize, rows, values, regression] = *posterior_;
  const Pools pools = kernel.pooled(samples, max_added_rows);
  regression.extend(kernel.between(rows, pools.means.points), kernel.among(pools));

  const Index count = std::ssize(pools.counts);
  rows.conservativeResize(rows.rows() + count, Eigen::NoChange);
  rows.bottomRows(count) = as_rows(pools.means.points);
  values.conservativeResize(rows.rows());
  values.tail(count) = standardize(pools.means.values);
  regression.fit(values);
}

double GaussianProcess::mean(std::span<const double> point) const {
  return posterior_->mean(posterior_->links(point).first);
}

std::vector<Prediction> GaussianProcess::predict(std::span<const Point> points) const {
  const Posterior& posterior = *posterior_;
  std::vector<Prediction> predictions(points.size());
  MatrixXd covariance = posterior.kernel.between(posterior.rows, points);
  for (Index index = 0; index < covariance.cols(); ++index) {
    predictions[index].mean = posterior.mean(covariance.col(index));
  }
  const MatrixXd whitened = posterior.regression.whiten(std::move(covariance));
  for (Index index = 0; index < whitened.cols(); ++index) {
    predictions[index].deviation = posterior.deviation(whitened.col(index));
  }
  return predictions;
}

Prediction GaussianProcess::predict(std::span<const double> point,
                                    std::span<Prediction> gradient) const {
  const auto& [kernel, standardize, rows, values, regression] = *posterior_;
  const auto [covariance, falloff] = posterior_->links(point);
  const VectorXd whitened = regression.whiten(covariance);
  const Prediction prediction{posterior_->mean(covariance), posterior_->deviation(whitened)};
  const VectorXd solved = regression.finish_solving(whitened);
  for (Index axis = 0; axis < rows.cols(); ++axis) {
    const auto slopes = falloff.array() * (rows.col(axis).array() - point[axis]);
    const double scale = kernel.rates[axis] * kernel.rates[axis] * standardize.scale;
    gradient[axis] = {
        scale * (slopes * regression.weights.array()).sum(),
        -scale * (slopes * solved.array()).sum() * standardize.scale / prediction.deviation};
  }
  return prediction;
}

}  // namespace bnnopt::gp
