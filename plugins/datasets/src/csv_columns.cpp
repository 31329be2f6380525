#include "csv_columns.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "csv_numbers.hpp"
#include "naming.hpp"

namespace bnnopt::datasets {

namespace {

using Rows = std::span<const Row>;
using Columns = std::vector<std::size_t>;

// Fewer cells than this may count up, or all differ, by chance.
constexpr std::size_t min_count = 4;
constexpr std::size_t min_pixels = 256;

bool is_index_name(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  return name == "#" || (!words.empty() && words.back() == "id") ||
         is_one_of(plain(name), {"index", "idx", "unnamed0", "row", "rownumber", "rownames", "name",
                                 "file", "filename", "path"});
}

class ColumnFinder {
 public:
  ColumnFinder(CsvLayout& layout, Rows rows, bool has_names)
      : layout_(layout), rows_(rows), has_names_(has_names) {}

  void assign(const std::string& label_column) {
    const auto is_empty = [](std::string_view cell) { return cell.empty(); };
    Columns used;
    for (std::size_t column = 0; column < layout_.names.size(); ++column)
      (all_are(column, is_empty) ? layout_.empty_columns : used).push_back(column);
    layout_.label = label_column.empty() ? named_label() : chosen_label(label_column);
    if (used.empty()) return;
    const std::size_t first = used.front();
    std::erase_if(used, [&](std::size_t column) { return is_index(column, column == first); });
    if (!layout_.label && label_column.empty() && used.size() > 1)
      layout_.label = evident_label(used);
    if (layout_.label) {
      std::erase(used, *layout_.label);
      std::erase(layout_.empty_columns, *layout_.label);
    }
    layout_.features = used;
  }

 private:
  [[nodiscard]] bool all_are(std::size_t column, const auto& test) const {
    return std::ranges::all_of(rows_, test, [&](const Row& row) { return row[column]; });
  }

  [[nodiscard]] Columns called(const auto& test) const {
    Columns columns;
    for (std::size_t column = 0; column < layout_.names.size(); ++column) {
      if (test(layout_.names[column])) columns.push_back(column);
    }
    return columns;
  }

  [[nodiscard]] std::optional<std::size_t> only(const Columns& columns) const {
    if (columns.empty()) return {};
    if (columns.size() == 1) return columns.front();
    throw Error(fmt::format("'{}' may have its labels in {} or in {}; give --label-column",
                            layout_.path.string(), layout_.title_of(columns[0]),
                            layout_.title_of(columns[1])));
  }

  [[nodiscard]] std::optional<std::size_t> chosen_label(const std::string& wanted) const {
    const std::string key = plain(wanted);
    const Columns columns =
        called([&](const std::string& name) { return !name.empty() && plain(name) == key; });
    const double position = number_in(wanted).value_or(0);
    if (columns.empty() && position >= 1 && position <= static_cast<double>(layout_.names.size()))
      return static_cast<std::size_t>(position) - 1;
    return only(columns);
  }

  [[nodiscard]] std::optional<std::size_t> named_label() const {
    if (const std::optional<std::size_t> column = only(called(is_label_name))) return column;
    // Beside "x", "y" is a coordinate.
    const bool has_x = !called([](const std::string& name) { return plain(name) == "x"; }).empty();
    return only(called([&](const std::string& name) {
      return (plain(name) == "y" && !has_x) ||
             is_one_of(plain(name), {"category", "diagnosis", "digit", "outcome", "species"});
    }));
  }

  [[nodiscard]] bool is_index(std::size_t column, bool is_first) const {
    const std::string& name = layout_.names[column];
    if (is_index_name(name)) return true;
    if (!is_first) return false;
    if ((name.empty() && layout_.has_header()) || (has_words(column) && !repeats(column)))
      return true;
    // A few rows of pixels may well have the labels 0, 1, 2 and so on.
    return (has_names_ || layout_.names.size() < min_pixels) &&
           counts_up(rows_.size(), [&](std::size_t at) { return rows_[at][column]; });
  }

  [[nodiscard]] bool has_words(std::size_t column) const {
    return all_are(column, [](std::string_view cell) { return !feature_in(cell); });
  }

  // Classes do, and the names of samples do not.
  [[nodiscard]] bool repeats(std::size_t column) const {
    std::set<std::string_view> cells;
    for (const Row& row : rows_) cells.insert(row[column]);
    return rows_.size() < min_count || cells.size() < rows_.size();
  }

  // The first or the last column, if the other cannot be it.
  [[nodiscard]] std::optional<std::size_t> evident_label(const Columns& used) const {
    const auto one_end = [&](const auto& test) -> std::optional<std::size_t> {
      const bool first = test(used.front());
      if (first == test(used.back())) return {};
      return first ? used.front() : used.back();
    };
    const auto is_text = [&](std::size_t column) { return has_words(column) && repeats(column); };
    const auto is_whole = [&](std::size_t column) {
      return all_are(column, [](std::string_view cell) {
        return std::fmod(feature_in(cell).value_or(0.5), 1) == 0;
      });
    };
    const auto is_no_background = [&](std::size_t column) {
      const auto is_zero = [&](const Row& row) { return number_in(row[column]) == 0.0; };
      return 10 * std::ranges::count_if(rows_, is_zero) < 9 * std::ssize(rows_);
    };
    if (const auto column = one_end(is_text)) return column;
    // Among named numbers, a count is as likely as a class.
    if (has_names_) return {};
    if (const auto column = one_end(is_whole)) return column;
    return used.size() < min_pixels ? std::nullopt : one_end(is_no_background);
  }

  CsvLayout& layout_;
  Rows rows_;
  bool has_names_;
};

}  // namespace

void assign_columns(CsvLayout& layout, Rows rows, bool has_names, const std::string& label_column) {
  ColumnFinder(layout, rows, has_names).assign(label_column);
}

bool is_label_name(std::string_view name) {
  return is_one_of(plain(name), {"label", "labels", "class", "classes", "classlabel", "classname",
                                 "classid", "target"});
}

bool counts_up(std::size_t count, const CellAt& cell) {
  if (count < min_count) return false;
  const std::size_t start = number_in(cell(0)) == 1.0 ? 1 : 0;
  for (std::size_t at = 0; at < count; ++at) {
    if (number_in(cell(at)) != static_cast<double>(start + at)) return false;
  }
  return true;
}

}  // namespace bnnopt::datasets
