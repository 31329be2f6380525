#include "csv_columns.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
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
  ColumnFinder(CsvLayout& layout, Rows rows, const WantedColumns& wanted)
      : layout_(layout), rows_(rows), wanted_(wanted) {}

  void assign() {
    const auto is_empty = [](std::string_view cell) { return cell.empty(); };
    Columns used;
    for (std::size_t column = 0; column < layout_.names.size(); ++column)
      (all_are(column, is_empty) ? layout_.empty_columns : used).push_back(column);
    const std::size_t first = used.empty() ? 0 : used.front();
    std::erase_if(used, [&](std::size_t column) { return is_index(column, column == first); });

    const bool is_by_name = layout_.has_names && !wanted_.features.empty();
    if (is_by_name) take_wanted_features(used);
    layout_.label = wanted_.label.empty() ? named_label() : chosen_label();
    if (!layout_.label && wanted_.label.empty())
      layout_.label = is_by_name ? other_text(used) : evident_label(used);
    if (layout_.label && !taken_.insert(*layout_.label).second) {
      throw Error(fmt::format("{} of '{}' is one of the features; give --label-column another",
                              layout_.title_of(*layout_.label), layout_.path.string()));
    }
    if (!is_by_name) layout_.features = not_taken(used);
    layout_.empty_columns = not_taken(layout_.empty_columns);
  }

 private:
  [[nodiscard]] Columns not_taken(Columns columns) const {
    std::erase_if(columns, [&](std::size_t column) { return taken_.contains(column); });
    return columns;
  }

  // Equal names go first, so that "A+" and "A-" stay apart, though their words are the same.
  void take_wanted_features(const Columns& used) {
    const std::vector<std::string>& names = wanted_.features;
    const std::size_t unfound = layout_.names.size();
    layout_.features.assign(names.size(), unfound);
    for (const auto key_of : {composed, folded, plain}) {
      std::multimap<std::string, std::size_t> columns;
      for (std::size_t column = 0; column < layout_.names.size(); ++column) {
        const std::string key = key_of(layout_.names[column]);
        if (!taken_.contains(column) && (!key.empty() || std::ranges::binary_search(used, column)))
          columns.emplace(key, column);
      }
      for (std::size_t at = 0; at < names.size(); ++at) {
        if (layout_.features[at] != unfound) continue;
        const auto [found, end] = columns.equal_range(key_of(names[at]));
        // A name that is simply repeated stands for its columns in turn.
        if (found == end || (key_of != composed && std::next(found) != end)) continue;
        layout_.features[at] = columns.extract(found).mapped();
        taken_.insert(layout_.features[at]);
      }
    }
    if (const auto missing = std::ranges::find(layout_.features, unfound);
        missing != layout_.features.end()) {
      throw Error(fmt::format(
          "'{}' lacks the column '{:.40}'; give it all {} features of the training data, under the "
          "same names",
          layout_.path.string(), names[missing - layout_.features.begin()], names.size()));
    }
  }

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

  [[nodiscard]] std::optional<std::size_t> chosen_label() const {
    const std::string key = plain(wanted_.label);
    const Columns columns =
        called([&](const std::string& name) { return !name.empty() && plain(name) == key; });
    const double position = number_in(wanted_.label).value_or(0);
    if (columns.empty() && position >= 1 && position <= static_cast<double>(layout_.names.size()))
      return static_cast<std::size_t>(position) - 1;
    return only(columns);
  }

  [[nodiscard]] std::optional<std::size_t> named_label() const {
    if (const std::optional<std::size_t> column = only(not_taken(called(is_label_name))))
      return column;
    // Beside "x", "y" is a coordinate.
    const bool has_x = !called([](const std::string& name) { return plain(name) == "x"; }).empty();
    return only(not_taken(called([&](const std::string& name) {
      return (plain(name) == "y" && !has_x) ||
             is_one_of(plain(name), {"category", "diagnosis", "digit", "outcome", "species"});
    })));
  }

  [[nodiscard]] bool is_index(std::size_t column, bool is_first) const {
    const std::string& name = layout_.names[column];
    if (is_index_name(name)) return true;
    if (!is_first) return false;
    if ((name.empty() && layout_.has_header()) || (has_words(column) && !repeats(column)))
      return true;
    // A few rows of pixels may well have the labels 0, 1, 2 and so on.
    return (layout_.has_names || layout_.names.size() < min_pixels) &&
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

  [[nodiscard]] bool has_classes(std::size_t column) const {
    return has_words(column) && repeats(column);
  }

  // The one column of text beside features that are known.
  [[nodiscard]] std::optional<std::size_t> other_text(const Columns& used) const {
    Columns others = not_taken(used);
    std::erase_if(others, [&](std::size_t column) { return !has_classes(column); });
    return others.size() == 1 ? std::optional(others.front()) : std::nullopt;
  }

  // The first or the last column, if the other cannot be it.
  [[nodiscard]] std::optional<std::size_t> evident_label(const Columns& used) const {
    if (used.size() < 2) return {};
    const auto one_end = [&](const auto& test) -> std::optional<std::size_t> {
      const bool first = test(used.front());
      if (first == test(used.back())) return {};
      return first ? used.front() : used.back();
    };
    const auto is_text = [&](std::size_t column) { return has_classes(column); };
    const auto is_whole = [&](std::size_t column) {
      return all_are(column, [](std::string_view cell) {
        return std::fmod(feature_in(cell).value_or(0.5), 1) == 0;
      });
    };
    const auto is_background = [&](std::size_t column) {
      const auto is_zero = [&](const Row& row) { return number_in(row[column]) == 0.0; };
      return 10 * std::ranges::count_if(rows_, is_zero) >= 9 * std::ssize(rows_);
    };
    // Labels that are sorted start with zeros, so it takes a dark corner beside it to tell.
    const auto stands_out = [&](std::size_t column) {
      return !is_background(column) &&
             is_background(used[column == used.front() ? 1 : used.size() - 2]);
    };
    if (const auto column = one_end(is_text)) return column;
    // Among named numbers, a count is as likely as a class.
    if (layout_.has_names) return {};
    if (const auto column = one_end(is_whole)) return column;
    return used.size() < min_pixels ? std::nullopt : one_end(stands_out);
  }

  CsvLayout& layout_;
  Rows rows_;
  const WantedColumns& wanted_;
  // The label, and the features that were found by name.
  std::set<std::size_t> taken_;
};

}  // namespace

void assign_columns(CsvLayout& layout, Rows rows, const WantedColumns& wanted) {
  ColumnFinder(layout, rows, wanted).assign();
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
