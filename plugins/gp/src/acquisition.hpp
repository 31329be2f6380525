#pragma once

#include <span>
#include <vector>

#include "bnnopt/search/space.hpp"
#include "gaussian_process.hpp"

namespace bnnopt::gp {

/// How much a point is worth trying: the logarithm of a product of factors.
class Acquisition {
 public:
  /// Multiplies by the expected improvement of `model` over `best`.
  void improve(GaussianProcess model, double best);
  /// Multiplies by the probability that `model` is positive.
  void require(GaussianProcess model);

  [[nodiscard]] std::vector<double> operator()(std::span<const Point> points) const;
  double operator()(std::span<const double> point, std::span<double> gradient) const;

 private:
  struct Factor {
    GaussianProcess model;
    double threshold;
    bool improves;

    /// Its logarithm, and in `slopes` its derivatives by the prediction's two figures.
    double at(const Prediction& prediction, Prediction& slopes) const;
  };
  std::vector<Factor> factors_;
};

/// The nearest position that stands for a value of each dimension.
[[nodiscard]] Point snapped(const SearchSpace& space, Point point);

/// Climbs from the most promising of `candidates`, and returns the results together with the
/// candidates, best first. Integer dimensions are on their values.
[[nodiscard]] std::vector<Point> rank_proposals(const Acquisition& acquisition,
                                                const SearchSpace& space,
                                                std::vector<Point> candidates);

}  // namespace bnnopt::gp
