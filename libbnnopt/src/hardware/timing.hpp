#pragma once

#include <cstdint>
#include <vector>

#include "bnnopt/hardware/plan.hpp"

namespace bnnopt {

/// Throws `Error` unless the FIFOs let every word through, however slowly the ports and stages run.
void require_no_deadlock(const Plan& plan);

/// In cycles from an image's first word.
struct Timeline {
  struct Span {
    std::int64_t first = 0;
    std::int64_t last = 0;
  };

  /// When the last result leaves.
  std::int64_t latency = 0;
  /// When each stage is at work on the image.
  std::vector<Span> stages;
};

/// Follows each word through the plan's bounded FIFOs and line buffers. Throws `Error` if they
/// deadlock.
[[nodiscard]] Timeline timeline_of(const Plan& plan);

/// See `Estimate::interval_cycles`.
[[nodiscard]] std::int64_t interval_of(const Plan& plan);

/// Deepens each FIFO where branches meet to the most that it ever has to hold, and each behind a
/// stage that skips rows to as much of a row as keeps that stage from waiting. Returns the
/// latency that `timeline_of` would then find.
std::int64_t size_fifos(Plan& plan);

}  // namespace bnnopt
