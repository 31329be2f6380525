#include "bnnopt/learn/calibrate.hpp"

#include <boost/math/tools/minima.hpp>

#include <cmath>

#include "bnnopt/learn/metrics.hpp"
#include "bnnopt/learn/predictor.hpp"

namespace bnnopt {

double fit_temperature(const Tensor& logits, std::span<const int> labels) {
  // A prior that weighs as much as one image keeps a small set, all of it classified correctly,
  // from driving the temperature to zero. On thousands of images it changes nothing.
  const double prior = 1 / static_cast<double>(labels.size());
  const auto loss = [&](double log_temperature) {
    return negative_log_likelihood(mean_probabilities(logits, std::exp(log_temperature)), labels) +
           prior * log_temperature * log_temperature;
  };
  constexpr int bits = 10;
  return std::exp(
      boost::math::tools::brent_find_minima(loss, -std::log(20.0), std::log(20.0), bits).first);
}

}  // namespace bnnopt
