#pragma once

#include <string>
#include <vector>

namespace bnnopt::cli {

/// From now on, a crash on any thread prints `message` and starts the same command again in this
/// process, with `options` in front of its own. Call it at most once.
void restart_on_crash(std::string message, const std::vector<std::string>& options);

}  // namespace bnnopt::cli
