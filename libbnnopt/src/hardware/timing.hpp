#pragma once

#include <cstdint>

#include "bnnopt/hardware/plan.hpp"

namespace bnnopt {

/// Throws `Error` unless the FIFOs let every word through, however slowly the ports and stages run.
void require_no_deadlock(const Plan& plan);

/// The cycles from an image's first word to its last result, found by following each word through
/// the plan's bounded FIFOs and line buffers. Throws `Error` if they deadlock.
[[nodiscard]] std::int64_t latency_of(const Plan& plan);

/// Deepens each FIFO where branches meet to the most that it ever has to hold.
void size_fifos(Plan& plan);

}  // namespace bnnopt
