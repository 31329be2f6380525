#pragma once

#include <chrono>
#include <string>

#include "bnnopt/base/progress.hpp"

namespace bnnopt::cli {

/// Shows progress and the time left on standard error. A terminal gets one line that is redrawn
/// and finally erased; a log gets a plain line every few seconds.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  void show(const Progress& progress);
  void clear() noexcept;

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::string text_of(const Progress& progress, Clock::time_point now) const;

  bool is_terminal_;
  bool is_drawn_ = false;
  Clock::time_point next_draw_;
  /// The stage's first report. A resumed stage does not start at 0.
  Progress first_;
  Clock::time_point first_time_;
};

}  // namespace bnnopt::cli
