#pragma once

#include <zlib.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bnnopt/base/error.hpp"

namespace bnnopt::datasets {

inline constexpr double max_deflate_ratio = 1032;

/// Bytes that are read once, from start to end: a file, or a member of an archive.
class Source {
 public:
  explicit Source(std::string name) : name_(std::move(name)) {}
  virtual ~Source() = default;

  /// Returns how many bytes it has read, which is fewer than asked only at the end.
  virtual std::size_t read(std::span<std::uint8_t> bytes) = 0;
  /// The most bytes that it can yield in all.
  [[nodiscard]] virtual double capacity() const = 0;

  [[nodiscard]] const std::string& name() const { return name_; }
  /// An error that names this source and asks for a fresh copy.
  [[nodiscard]] Error damaged(std::string_view cause) const;

 private:
  std::string name_;
};

/// A file, which is unpacked on the way if it is gzip. Reaching its end verifies gzip's checksum.
class FileSource : public Source {
 public:
  /// Throws `Error` if the file cannot be opened, or is what a failed download leaves.
  explicit FileSource(const std::filesystem::path& path);

  std::size_t read(std::span<std::uint8_t> bytes) override;
  [[nodiscard]] double capacity() const override { return capacity_; }
  /// The share of the file that has been read.
  [[nodiscard]] double fraction() const;

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  double size_ = 0;
  double capacity_ = 0;
};

/// The regular files in `folder` that are not hidden, sorted. None if it is not a folder.
[[nodiscard]] std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);
/// The same for the folders in it.
[[nodiscard]] std::vector<std::filesystem::path> folders_in(const std::filesystem::path& folder);
/// Whether it is hidden, or something that a system or an office program has left.
[[nodiscard]] bool is_hidden(const std::filesystem::path& path);

}  // namespace bnnopt::datasets
