#pragma once

#include <filesystem>

namespace bnnopt {

/// A new, private folder that is removed, with its contents, at the end of the scope.
class TemporaryFolder {
 public:
  /// Throws an `Error` that names `parent` if nothing can be created there.
  explicit TemporaryFolder(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace bnnopt
