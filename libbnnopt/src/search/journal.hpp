#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace bnnopt {

/// An append-only file of JSON records with one writer. Each line holds a record and its checksum.
class Journal {
 public:
  /// Only a writer makes the file, and locks it.
  enum class Access { read, write };

  /// Opens or creates the file, and holds a lock that the system drops when the process ends.
  /// Throws `Error` if another writer has it or a line is damaged. An unfinished last line is no
  /// damage: it is left out, and the next record takes its place.
  Journal(std::filesystem::path path, Access access);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Those that the file had when it was opened.
  [[nodiscard]] const std::vector<std::string>& records() const { return records_; }
  /// `record` is JSON on one line. It is on disk when this returns.
  void append(std::string_view record);

  /// Throws the `Error` for a record, counted from 0, that cannot be used.
  [[noreturn]] void throw_damaged(std::size_t record) const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::vector<std::string> records_;
  /// Of the whole lines.
  std::size_t size_ = 0;
};

}  // namespace bnnopt
