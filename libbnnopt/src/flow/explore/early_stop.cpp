#include "flow/explore/early_stop.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace bnnopt::exploration {

namespace {

constexpr int least_trials = 5;
// Keeps a ratio of two errors near 0 from being all chance.
constexpr double error_resolution = 0.005;

std::string key_of(std::size_t milestone) { return fmt::format("error.{}", milestone); }

}  // namespace

void add_errors(NamedValues& values, const MilestoneErrors& errors) {
  for (std::size_t at = 0; at < errors.size(); ++at) values[key_of(at)] = errors.at(at);
}

MilestoneErrors errors_in(const NamedValues& values) {
  MilestoneErrors errors = Cutoffs().hopeless;
  for (std::size_t at = 0; at < errors.size(); ++at) {
    if (values.contains(key_of(at))) errors.at(at) = values.at(key_of(at));
  }
  return errors;
}

MilestoneErrors hopeless_errors(std::span<const Trial> trials, double floor) {
  MilestoneErrors worst{};
  worst.fill(1 - floor);
  int whole_runs = 0;
  for (const Trial& trial : trials) {
    if (trial.state != TrialState::complete) continue;
    const NamedValues& metrics = trial.metrics;
    if (metrics.at("epochs") == 0 || metrics.at("stopped_early") != 0) continue;
    ++whole_runs;
    const double room =
        (1 - floor + error_resolution) / (1 - metrics.at("accuracy") + error_resolution);
    std::ranges::transform(errors_in(metrics), worst, worst.begin(),
                           [&](double error, double most) {
                             return std::max((error + error_resolution) * room, most);
                           });
  }
  return whole_runs < least_trials ? Cutoffs().hopeless : worst;
}

}  // namespace bnnopt::exploration
