#pragma once

#include <string>

#include "bnnopt/search/optimizer.hpp"

namespace bnnopt::bench {

/// A formula that stands in for training a network.
struct Problem {
  std::string name;
  SearchSpace space;
  Objective objective;
  /// Without noise. Empty where a trial fails.
  NamedValues (*metrics)(const NamedValues& params);
  /// The deviation of each metric that has noise.
  NamedValues noise;

  /// Ends `trial` with what a run would measure.
  void run(Trial& trial, Random& random) const;
};

/// Hartmann's function of 6 parameters, which has several peaks, with noise.
[[nodiscard]] Problem hartmann();
/// 5 parameters, 4 metrics, an accuracy floor, and failures next to the best learning rate.
[[nodiscard]] Problem network(bool whole_front);
/// The dearest kind to propose for: 6 parameters, 4 limits, failures, and a front of 4 metrics
/// that holds every feasible trial.
[[nodiscard]] Problem sphere();

}  // namespace bnnopt::bench
