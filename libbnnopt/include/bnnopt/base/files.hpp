#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace bnnopt {

/// The whole file. Throws an `Error` that names it.
[[nodiscard]] std::string read_file(const std::filesystem::path& path);

/// Throws `Error` unless `write_file(path, ...)` can be expected to work. Creates nothing. Call it
/// before long work whose result goes to `path`.
void require_writable(const std::filesystem::path& path);

/// Replaces `path` atomically, creating its folder if need be: after a crash or a full disk it
/// holds the old bytes or the new.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace bnnopt
