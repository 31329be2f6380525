#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace bnnopt {

/// How far a training run has got: by its steps or by its seconds, whichever is further spent.
class Timetable {
 public:
  Timetable(std::int64_t steps, double seconds)
      : steps_(static_cast<double>(steps)), seconds_(seconds) {}

  /// In [0, 1].
  [[nodiscard]] double done() const { return done_; }
  [[nodiscard]] double middle_of_next_step() const { return std::min(done_ + 0.5 / steps_, 1.0); }
  [[nodiscard]] bool hurried() const { return speed_ > 1; }

  /// `taken` counts all steps of the run.
  void after_step(std::int64_t taken) {
    const auto now = std::chrono::steady_clock::now();
    time_spent_ += std::chrono::duration<double>(now - last_).count() / seconds_;
    last_ = now;
    const double spent = std::max(static_cast<double>(taken) / steps_, time_spent_);
    done_ = std::clamp(hurried_from_ + speed_ * (spent - hurried_from_), std::min(spent, 1.0), 1.0);
  }
  /// Gets through the rest in an eighth of the steps.
  void hurry() {
    hurried_from_ = done_;
    speed_ = 8;
  }

  /// What a checkpoint keeps.
  void numbers(const auto& visit) {
    visit("time_spent", time_spent_);
    visit("done", done_);
    visit("hurried_from", hurried_from_);
    visit("speed", speed_);
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  double steps_;
  double seconds_;
  /// A share, so that a resumed run may have another limit.
  double time_spent_ = 0;
  double done_ = 0;
  double hurried_from_ = 0;
  double speed_ = 1;
};

}  // namespace bnnopt
