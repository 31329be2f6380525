#include "problems.hpp"

#include <array>
#include <cmath>

namespace bnnopt::bench {

namespace {

const SearchSpace cube{{{"a"}, {"b"}, {"c"}, {"d"}, {"e"}, {"f"}}};

double squared(double value) { return value * value; }

NamedValues hartmann_metrics(const NamedValues& params) {
  struct Peak {
    double height;
    std::array<double, 6> rates;
    std::array<double, 6> centre;
  };
  constexpr std::array<Peak, 4> peaks{{
      {1.0, {10, 3, 17, 3.5, 1.7, 8}, {0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886}},
      {1.2, {0.05, 10, 17, 0.1, 8, 14}, {0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991}},
      {3.0, {3, 3.5, 1.7, 10, 17, 8}, {0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650}},
      {3.2, {17, 8, 0.05, 10, 0.1, 14}, {0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381}},
  }};
  const std::vector<double> point = cube.position_of(params);
  double sum = 0;
  for (const auto& [height, rates, centre] : peaks) {
    double distance = 0;
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      distance += rates[axis] * squared(point[axis] - centre[axis]);
    }
    sum += height * std::exp(-distance);
  }
  return {{"height", sum}};
}

NamedValues network_metrics(const NamedValues& params) {
  const double scale = params.at("scale");
  const double layers = params.at("bayes_layers");
  const double size = squared(scale) * (1 - params.at("prune"));
  const double masking = params.at("dropout") * std::sqrt(layers / scale);
  const double haste = std::log(params.at("learning_rate") * std::sqrt(scale) / 0.01);
  if (haste + masking > 1) return {};
  const double error = 0.008 + 0.0015 / std::sqrt(size) + 0.02 * std::pow(params.at("prune"), 20) +
                       0.06 * squared(masking) + 0.004 * squared(haste);
  return {{"accuracy", 1 / (1 + error)},
          {"ape", (2 + 0.3 * std::sin(std::log(size) + layers)) * (1 - std::exp(-3 * masking))},
          {"ece", 0.04 * std::hypot(masking - 0.2, 0.1) + 0.1 * error},
          {"flop", 1e7 * size * (1 + 0.5 * squared(layers))}};
}

NamedValues sphere_metrics(const NamedValues& params) {
  const std::vector<double> at = cube.position_of(params);
  if (at[4] + at[5] > 1.5) return {};
  const std::array parts{at[0] + at[4] / 4, at[1] + at[5] / 4, at[2] + 0.1, at[3] + 0.1};
  const double length = std::hypot(std::hypot(parts[0], parts[1]), parts[2], parts[3]);
  return {{"w", parts[0] / length},
          {"x", parts[1] / length},
          {"y", parts[2] / length},
          {"z", parts[3] / length}};
}

}  // namespace

void Problem::run(Trial& trial, Random& random) const {
  trial.metrics = metrics(trial.params);
  trial.state = trial.metrics.empty() ? TrialState::failed : TrialState::complete;
  if (trial.metrics.empty()) return;
  for (const auto& [metric, deviation] : noise) {
    trial.metrics.at(metric) += deviation * random.normal();
  }
}

Problem hartmann() {
  return {"hartmann", cube, {{{"height"}}}, hartmann_metrics, {{"height", 0.03}}};
}

Problem network(bool whole_front) {
  const double floor = whole_front ? 0.93 : 0.97;
  return {whole_front ? "front" : "score",
          {{{"prune", 0, 0.995, Spacing::log_remainder},
            {"scale", 0.1, 1},
            {"dropout", 0.05, 0.5, Spacing::log},
            {"bayes_layers", 1, 4, Spacing::integer},
            {"learning_rate", 1e-3, 1e-1, Spacing::log}}},
          {{{"accuracy", 1, floor, 0.99},
            {"ape", 1, 0, 2.3},
            {"ece", 1, 0.05, 0},
            {"flop", 1, 9e7, 750, true}},
           {{"accuracy", Relation::at_least, floor, 0.02}},
           whole_front},
          network_metrics,
          {{"accuracy", 0.001}, {"ape", 0.03}, {"ece", 0.001}}};
}

Problem sphere() {
  Problem problem{"sphere", cube, {.whole_front = true}, sphere_metrics};
  for (const char* metric : {"w", "x", "y", "z"}) {
    problem.objective.terms.push_back({metric});
    problem.objective.constraints.push_back({metric, Relation::at_most, 0.9});
  }
  return problem;
}

}  // namespace bnnopt::bench
