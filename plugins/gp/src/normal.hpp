#pragma once

namespace bnnopt::gp {

/// φ(z) and Φ(z), of the standard normal distribution.
[[nodiscard]] double density(double z);
[[nodiscard]] double cdf(double z);

/// A function's value and derivative at one point.
struct Sloped {
  double value;
  double slope;
};

// Both stay accurate far into the lower tail, where their plain forms underflow to a flat zero.

/// log Φ(z).
[[nodiscard]] Sloped log_cdf(double z);
/// log(φ(z) + z Φ(z)): the expected improvement of a unit normal whose mean is z above the best.
[[nodiscard]] Sloped log_improvement(double z);

}  // namespace bnnopt::gp
