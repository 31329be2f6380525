#pragma once

namespace bnnopt::cli {

/// From now on the first Ctrl-C or SIGTERM only sets `interrupted`. A second ends the process.
void catch_interrupts(bool second_ends = true);

[[nodiscard]] bool interrupted();

}  // namespace bnnopt::cli
