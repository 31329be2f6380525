#pragma once

#include <map>
#include <vector>

#include "bnnopt/search/executor.hpp"
#include "problems.hpp"

namespace bnnopt::bench {

/// Workers on a virtual clock. A trial's length is log-normal with a mean of 1, and nine in ten are
/// between 0.4 and 2. Proposals take no virtual time.
class SimulatedCluster final : public Executor {
 public:
  SimulatedCluster(const Problem& problem, int workers, Seed seed);

  [[nodiscard]] int capacity() const override { return workers_; }
  void start(Trial trial) override;
  [[nodiscard]] std::optional<Trial> wait(const ProgressCallback& progress) override;

  /// The virtual time at which each trial ended, in that order.
  [[nodiscard]] const std::vector<double>& end_times() const { return end_times_; }
  /// For each start, the thread's CPU time since the one before or since this object was made.
  [[nodiscard]] const std::vector<double>& start_seconds() const { return start_seconds_; }

 private:
  const Problem& problem_;
  int workers_;
  Seed seed_;
  /// By the time at which they end.
  std::multimap<double, Trial> running_;
  std::vector<double> end_times_;
  std::vector<double> start_seconds_;
  double last_start_;
};

}  // namespace bnnopt::bench
