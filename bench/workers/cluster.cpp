#include "cluster.hpp"

#include <cmath>
#include <ctime>
#include <utility>

namespace bnnopt::bench {

namespace {

constexpr double length_spread = 0.5;

double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

SimulatedCluster::SimulatedCluster(const Problem& problem, int workers, Seed seed)
    : problem_(problem), workers_(workers), seed_(seed), last_start_(thread_seconds()) {}

void SimulatedCluster::start(Trial trial) {
  const double before = std::exchange(last_start_, thread_seconds());
  start_seconds_.push_back(last_start_ - before);

  Random random(derive_seed(seed_, "simulated trial", trial.number));
  const double length = std::exp(length_spread * (random.normal() - length_spread / 2));
  problem_.run(trial, random);
  running_.emplace((end_times_.empty() ? 0 : end_times_.back()) + length, std::move(trial));
}

std::optional<Trial> SimulatedCluster::wait(const ProgressCallback& /*progress*/) {
  if (running_.empty()) return {};
  auto next = running_.extract(running_.begin());
  end_times_.push_back(next.key());
  return std::move(next.mapped());
}

}  // namespace bnnopt::bench
