#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "csv_layout.hpp"
#include "csv_rows.hpp"

namespace bnnopt::datasets {

/// Tells the label and the features from `layout.names` and the first `rows` of data. Throws
/// `Error` if a wanted feature is missing.
void assign_columns(CsvLayout& layout, std::span<const Row> rows, const WantedColumns& wanted);

[[nodiscard]] bool is_label_name(std::string_view name);

using CellAt = std::function<std::string_view(std::size_t)>;

/// Whether the first `count` cells are 0, 1, 2 or 1, 2, 3, for too long to be so by chance.
[[nodiscard]] bool counts_up(std::size_t count, const CellAt& cell);

}  // namespace bnnopt::datasets
