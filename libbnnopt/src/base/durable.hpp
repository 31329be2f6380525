#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <string_view>

namespace bnnopt {

/// Of the file that `write_file` renames in the end, and so leaves behind if it is killed.
inline constexpr std::string_view partial_extension = ".partial";

/// Returns once `bytes` are on disk. If it returns false, errno has the cause.
[[nodiscard]] inline bool write_and_sync(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written < 0) return false;
    bytes.remove_prefix(written);
  }
  return fsync(file) == 0;
}

/// Makes a new name in `folder` outlast a power cut, on file systems that can.
inline void sync_folder(const std::filesystem::path& folder) {
  const int file = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (file < 0) return;
  fsync(file);
  close(file);
}

}  // namespace bnnopt
