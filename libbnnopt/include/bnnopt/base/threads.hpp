#pragma once

#include <cstdint>
#include <filesystem>

namespace bnnopt {

/// The cores that this process may use: the smaller of its affinity mask and its cgroup's CPU
/// quota. OpenMP sees only the first, and crawls when it exceeds the second. `root` stands for "/".
[[nodiscard]] int available_threads(const std::filesystem::path& root = "/");

/// The bytes of memory that it may use: the smaller of the machine's and its cgroup's limit.
[[nodiscard]] std::int64_t available_memory(const std::filesystem::path& root = "/");

/// The number that a `threads` option stands for: itself, or `available_threads()` for 0.
/// Throws `Error` if it is negative or above 1,024.
[[nodiscard]] int resolve_threads(int threads);

}  // namespace bnnopt
