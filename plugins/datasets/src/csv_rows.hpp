#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "source.hpp"

namespace bnnopt::datasets {

struct Row {
  /// On which it starts, from 1.
  std::int64_t line = 0;
  /// Without quotes or the spaces around them.
  std::vector<std::string> cells;

  /// Empty beyond the last.
  [[nodiscard]] std::string_view operator[](std::size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
  }
};

/// The rows of a CSV file that are not empty, read one at a time.
class RowReader {
 public:
  RowReader(const std::filesystem::path& path, char separator);

  /// Returns false after the last.
  bool next(Row& row);
  [[nodiscard]] double fraction() const { return file_.fraction(); }

 private:
  static constexpr int end = -1;

  int peek() { return at_ < buffer_.size() || refill() ? buffer_[at_] : end; }
  bool refill();
  /// Gives '\n' for any kind of line end.
  int take();
  /// Returns what has ended the cell.
  int read_cell(std::string& cell);
  void read_quoted(std::string& cell);

  FileSource file_;
  char separator_;
  std::vector<std::uint8_t> buffer_;
  std::size_t at_ = 0;
  std::int64_t line_ = 1;
  std::int64_t row_line_ = 1;
  std::size_t row_bytes_ = 0;
};

/// The start of a file, from which its layout is told.
struct Head {
  char separator = ',';
  std::vector<Row> rows;
};

/// Throws `Error` if no usual separator divides the rows.
[[nodiscard]] Head read_head(const std::filesystem::path& path);

/// Such as "cannot read 'iris.csv', line 7: ...". `problem` has the cause and the remedy.
[[nodiscard]] Error bad_line(const std::filesystem::path& path, std::int64_t line,
                             std::string_view problem);

}  // namespace bnnopt::datasets
