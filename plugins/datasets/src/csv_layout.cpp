#include "csv_layout.hpp"

#include <fmt/format.h>

#include <map>
#include <set>
#include <span>

#include "csv_columns.hpp"
#include "csv_numbers.hpp"
#include "csv_rows.hpp"
#include "naming.hpp"

namespace bnnopt::datasets {

namespace {

namespace fs = std::filesystem;
using Rows = std::span<const Row>;

constexpr char number = 'n';
constexpr char text = 't';
constexpr char blank = ' ';

// The kind of each cell, up to the last that is filled.
std::string pattern_of(const Row& row) {
  std::string pattern;
  for (const std::string& cell : row.cells)
    pattern += cell.empty() ? blank : feature_in(cell) ? number : text;
  return pattern.erase(pattern.find_last_not_of(blank) + 1);
}

std::size_t filled(const Row& row) {
  return row.cells.size() - std::ranges::count(row.cells, std::string());
}

// The first row of the commonest pattern with a number in it is surely data.
std::size_t typical_row(Rows rows) {
  struct Kind {
    std::size_t first;
    std::size_t cells = 0;
  };
  std::map<std::string, Kind> kinds;
  Kind best{rows.size()};
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const std::string pattern = pattern_of(rows[at]);
    if (pattern.find(number) == std::string::npos) continue;
    Kind& kind = kinds.emplace(pattern, Kind{at}).first->second;
    kind.cells += filled(rows[at]);
    if (kind.cells >= best.cells) best = kind;
  }
  return best.first;
}

// pandas numbers the columns that have no names.
bool numbers_columns(const Row& row) {
  const std::size_t first = row[0].empty() ? 1 : 0;
  const std::size_t count = std::ranges::count(pattern_of(row), number);
  return row[first] == "0" && counts_up(count, [&](std::size_t at) { return row[first + at]; });
}

// Names may be numbers, as wavelengths are.
bool has_all(const Row& row, const std::vector<std::string>& names) {
  const std::set<std::string> cells(row.cells.begin(), row.cells.end());
  return !names.empty() &&
         std::ranges::all_of(names, [&](const std::string& name) { return cells.contains(name); });
}

bool is_header(const Row& row, Rows rows, const Row& data, const WantedColumns& wanted) {
  if (has_all(row, wanted.features)) return true;
  if (2 * filled(row) <= filled(data)) return false;
  if (numbers_columns(row)) return true;
  std::size_t numbers = 0;
  std::size_t words_above_numbers = 0;
  for (std::size_t column = 0; column < data.cells.size(); ++column) {
    const std::string_view cell = row[column];
    const bool is_word = !cell.empty() && !feature_in(cell);
    // A class may be called "target" too, but then it comes again.
    if (is_word && (is_label_name(cell) || folded(cell) == folded(wanted.label)) &&
        std::ranges::count(rows, cell, [&](const Row& other) { return other[column]; }) == 1)
      return true;
    if (!feature_in(data[column])) continue;
    ++numbers;
    if (is_word) ++words_above_numbers;
  }
  return 2 * words_above_numbers > numbers;
}

// Of the rows above the data that could be the header it is the fullest, and the rest are titles.
const Row* find_header(Rows rows, std::size_t typical, const WantedColumns& wanted) {
  const Row* header = nullptr;
  for (const Row& row : rows.first(typical + 1)) {
    if (is_header(row, rows, rows[typical], wanted) &&
        (header == nullptr || filled(row) > filled(*header)))
      header = &row;
  }
  return header;
}

}  // namespace

bool CsvLayout::has_header() const {
  return std::ranges::count(names, std::string()) < std::ssize(names);
}

std::string CsvLayout::title_of(std::size_t column) const {
  return names[column].empty() ? fmt::format("column {}", column + 1)
                               : fmt::format("column {} ({:.40})", column + 1, names[column]);
}

CsvLayout find_layout(const fs::path& path, const WantedColumns& wanted) {
  const Head head = read_head(path);
  Rows rows = head.rows;
  const std::size_t typical = typical_row(rows);
  const Row* header = typical < rows.size() ? find_header(rows, typical, wanted) : nullptr;
  if (typical == rows.size() || header == &rows.back()) {
    throw Error(
        fmt::format("'{}' has no rows of numbers; save a row for each sample, with its "
                    "features as plain numbers",
                    path.string()));
  }
  CsvLayout layout{path, head.separator};
  if (header != nullptr) {
    std::ranges::transform(header->cells, std::back_inserter(layout.names), composed);
    layout.has_names = !numbers_columns(*header);
    rows = rows.subspan(header - rows.data() + 1);
  } else {
    layout.names.resize(rows[typical].cells.size());
    while (rows.size() > 1 && filled(rows.front()) == 1) rows = rows.subspan(1);
  }
  layout.first_line = rows.front().line;
  assign_columns(layout, rows, wanted);
  return layout;
}

}  // namespace bnnopt::datasets
