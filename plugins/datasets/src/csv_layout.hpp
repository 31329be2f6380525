#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace bnnopt::datasets {

/// Where a table's data is, and what its columns are. Columns count from 0.
struct CsvLayout {
  std::filesystem::path path;
  char separator = ',';
  /// Of the data.
  std::int64_t first_line = 1;
  /// Each column's name in the header. All are empty if there is none.
  std::vector<std::string> names;
  /// False if there is no header, or if it only numbers the columns.
  bool has_names = false;
  /// Unset if it cannot be told.
  std::optional<std::size_t> label;
  std::vector<std::size_t> features;
  /// Those with nothing in the first rows, and so no features.
  std::vector<std::size_t> empty_columns;

  [[nodiscard]] bool has_header() const;
  /// Such as "column 3 (width)".
  [[nodiscard]] std::string title_of(std::size_t column) const;
};

/// What is known of a table's columns beforehand. Either may be empty.
struct WantedColumns {
  /// A name, or a number from 1.
  std::string label;
  /// If the table has names, these are its features, in this order.
  std::vector<std::string> features;
};

/// Tells the layout from the first rows.
[[nodiscard]] CsvLayout find_layout(const std::filesystem::path& path, const WantedColumns& wanted);

}  // namespace bnnopt::datasets
