#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "bnnopt/learn/fit.hpp"

namespace bnnopt {

/// A training run between two steps.
struct Checkpoint {
  TrainerState trainer;
  /// What the training loop itself keeps. None is negative.
  std::map<std::string, double> numbers;
};

/// Keeps the latest checkpoint of one run.
class CheckpointFile {
 public:
  /// The arguments are `fit`'s, and must outlive this.
  CheckpointFile(const Model& model, const Dataset& data, const FitOptions& options);

  /// Nothing unless the file is whole and of this run.
  [[nodiscard]] std::optional<Checkpoint> load();

  [[nodiscard]] bool is_due() const;
  /// A failure keeps the last checkpoint and does not warrant ending the run, whose model may well
  /// fit where its checkpoint does not.
  void save(const std::function<Checkpoint()>& take);
  /// Why the last `save` failed, if it did.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  using Clock = std::chrono::steady_clock;

  /// A checksum of all that decides the run's course. Most runs end before they need it.
  const std::string& run();

  const Model& model_;
  const Dataset& data_;
  const FitOptions& options_;
  std::string run_;
  Clock::time_point last_ = Clock::now();
  double interval_seconds_;
  std::string failure_;
};

}  // namespace bnnopt
