#include "normal.hpp"

#include <cmath>
#include <numbers>

namespace bnnopt::gp {

namespace {

constexpr double tail_start = -5;

double log_density(double z) { return -(z * z + std::log(2 * std::numbers::pi)) / 2; }

// The c of Laplace's continued fraction Φ(z) / φ(z) = 1 / (c - z). In its terms neither function
// subtracts nearly equal numbers.
double mills_remainder(double z) {
  double remainder = 0;
  for (int depth = 30; depth > 0; --depth) remainder = depth / (remainder - z);
  return remainder;
}

}  // namespace

double density(double z) { return std::exp(log_density(z)); }

double cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

Sloped log_cdf(double z) {
  if (z > tail_start) {
    const double probability = cdf(z);
    return {std::log(probability), density(z) / probability};
  }
  const double hazard = mills_remainder(z) - z;
  return {log_density(z) - std::log(hazard), hazard};
}

Sloped log_improvement(double z) {
  if (z > tail_start) {
    const double probability = cdf(z);
    const double improvement = density(z) + z * probability;
    return {std::log(improvement), probability / improvement};
  }
  const double remainder = mills_remainder(z);
  return {log_density(z) + std::log(remainder / (remainder - z)), 1 / remainder};
}

}  // namespace bnnopt::gp
