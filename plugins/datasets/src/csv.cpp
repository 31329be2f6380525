// Tables with a row for each sample: its label, and its pixels or features.

#include <fmt/format.h>

#include <set>

#include "classes.hpp"
#include "csv_layout.hpp"
#include "csv_numbers.hpp"
#include "csv_rows.hpp"
#include "readers.hpp"

namespace bnnopt::datasets {

namespace {

namespace fs = std::filesystem;
using Bytes = std::vector<std::uint8_t>;
using Floats = std::vector<float>;

std::string kind_of(const fs::path& file) {
  return extension_of(extension_of(file) == ".gz" ? file.stem() : file);
}

std::vector<fs::path> tables_in(const fs::path& folder) {
  std::vector<fs::path> files = files_in(folder);
  std::erase_if(files,
                [](const fs::path& file) { return !is_one_of(kind_of(file), {".csv", ".tsv"}); });
  return files;
}

std::map<Split, fs::path> find_tables(const fs::path& path) {
  if (!fs::is_directory(path)) return {{Split::train, path}};
  const std::vector<fs::path> files = tables_in(path);
  const auto several = [&](const fs::path& one, const fs::path& other) {
    return Error(
        fmt::format("'{}' holds both '{}' and '{}'; name one of them, or keep a train.csv "
                    "and a test.csv",
                    path.string(), one.filename().string(), other.filename().string()));
  };
  std::map<Split, fs::path> tables;
  for (const fs::path& file : files) {
    const std::optional<Split> split = split_of(file.filename().string());
    if (split && !tables.emplace(*split, file).second) throw several(tables[*split], file);
  }
  if (!tables.empty()) return tables;
  if (files.size() > 1) throw several(files[0], files[1]);
  return {{Split::train, files.at(0)}};
}

// They stay bytes until one is not.
void append(Dataset::Pixels& values, const Floats& row) {
  if (auto* bytes = std::get_if<Bytes>(&values)) {
    if (std::ranges::all_of(row, is_byte)) {
      bytes->insert(bytes->end(), row.begin(), row.end());
      return;
    }
    values = Floats(bytes->begin(), bytes->end());
  }
  auto& floats = std::get<Floats>(values);
  floats.insert(floats.end(), row.begin(), row.end());
}

class TableReader {
 public:
  explicit TableReader(CsvLayout layout) : layout_(std::move(layout)) {}

  Part read(const ReadOptions& options) {
    const std::size_t count = layout_.features.size();
    Part part{layout_.path.string(), {static_cast<int>(count)}};
    RowReader rows(layout_.path, layout_.separator);
    Floats features(count);
    std::string first_cell;
    while (rows.next(row_)) {
      if (row_.line < layout_.first_line) continue;
      if (part.labels.size() % 1024 == 0) {
        report(options.progress, {"reading " + layout_.path.filename().string(), rows.fraction(),
                                  fmt::format("{} rows", part.labels.size())});
      }
      require_width();
      part.lines.push_back(row_.line);
      first_cell = row_[0];
      const std::string_view label = layout_.label ? row_[*layout_.label] : "";
      part.labels.push_back(options.needs_labels ? class_in(label, part) : std::string(label));
      for (std::size_t at = 0; at < count; ++at) features[at] = feature(layout_.features[at]);
      append(part.values, features);
      const std::size_t value_bytes =
          std::holds_alternative<Bytes>(part.values) ? 1 : sizeof(float);
      if (part.labels.size() * (count * value_bytes + sizeof(std::string)) > max_data_bytes)
        throw bad(
            fmt::format("it is over the limit of {} GiB; use fewer rows", max_data_bytes >> 30));
    }
    marks_.require_clear(layout_.path, layout_.separator);
    require_no_totals(part, first_cell);
    require_no_header(part);
    if (!options.needs_labels) std::ranges::fill(part.labels, "unknown");
    return part;
  }

 private:
  [[nodiscard]] Error bad(std::string_view problem) const {
    return bad_line(layout_.path, row_.line, problem);
  }

  // `first_cell` is the last row's.
  void require_no_totals(const Part& part, const std::string& first_cell) const {
    const auto is_total = [](const std::string& cell) {
      return is_one_of(plain(cell), {"total", "totals", "grandtotal", "sum", "mean", "average"});
    };
    const std::string& last = part.labels.back();
    if ((is_total(last) && std::ranges::count(part.labels, last) == 1) ||
        (layout_.label != 0U && is_total(first_cell)))
      throw bad_line(layout_.path, part.lines.back(), "it is a row of totals; remove it");
  }

  // A header whose other names are numbers reads as a sample, in a class of its own.
  void require_no_header(const Part& part) const {
    constexpr std::size_t usual_rows_per_class = 10;
    const std::string& first = part.labels.front();
    if (layout_.has_header() || number_in(first) || std::ranges::count(part.labels, first) > 1)
      return;
    const std::set<std::string_view> classes(part.labels.begin(), part.labels.end());
    if (part.labels.size() < usual_rows_per_class * classes.size()) return;
    throw bad_line(layout_.path, part.lines.front(),
                   fmt::format("no other row has the class '{0:.40}'; if this is the header, give "
                               "--label-column '{0:.40}', and otherwise move the row down",
                               first));
  }

  void require_width() const {
    const std::size_t width = layout_.names.size();
    bool is_ragged = false;
    for (std::size_t column = row_.cells.size(); column < width; ++column)
      is_ragged = is_ragged || !std::ranges::binary_search(layout_.empty_columns, column);
    for (std::size_t column = width; column < row_.cells.size(); ++column)
      is_ragged = is_ragged || !row_[column].empty();
    if (is_ragged) {
      throw bad(
          fmt::format("it has {} cells, but the table has {} columns; complete or remove the "
                      "row, and quote any cell that holds a separator",
                      row_.cells.size(), width));
    }
    for (const std::size_t column : layout_.empty_columns) {
      if (row_[column].empty()) continue;
      throw bad(
          fmt::format("{} has '{:.40}', but is empty in the first rows; fill or remove the "
                      "column",
                      layout_.title_of(column), row_[column]));
    }
  }

  [[nodiscard]] std::string class_in(std::string_view cell, const Part& part) const {
    if (const std::optional<double> number = number_in(cell)) return numbered_class(*number, part);
    if (is_one_of(cell, {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"})) {
      throw bad(fmt::format("{} has no label{}; give the row a class, or remove it",
                            layout_.title_of(layout_.label.value_or(0)),
                            cell.empty() ? "" : fmt::format(", only '{}'", cell)));
    }
    return std::string(cell);
  }

  float feature(std::size_t column) {
    const std::string_view cell = row_[column];
    if (const std::optional<double> value = feature_in(cell)) {
      marks_.note(cell, row_.line);
      return static_cast<float>(*value);
    }
    throw bad(fmt::format(
        "{} {}; write a plain number, without a unit or a mark for thousands, or "
        "remove the row or the column",
        layout_.title_of(column),
        cell.empty() ? "is empty" : fmt::format("has '{:.40}', which is no number", cell)));
  }

  CsvLayout layout_;
  Row row_;
  DecimalMarks marks_;
};

// Gives `other` the columns of `first` by position. It may lack the label.
void copy_columns(const CsvLayout& first, CsvLayout& other) {
  other.label = first.label;
  other.features = first.features;
  if (other.names.size() == first.names.size()) return;
  if (!first.label || other.names.size() + 1 != first.names.size()) {
    throw Error(fmt::format("'{}' has {} columns, but '{}' has {}; give both the same columns",
                            other.path.string(), other.names.size(), first.path.string(),
                            first.names.size()));
  }
  other.label.reset();
  for (std::size_t& column : other.features) column -= column > *first.label ? 1 : 0;
}

// The layout of a further split, whose features are the `first` split's, called `names`.
CsvLayout layout_like(const CsvLayout& first, const std::vector<std::string>& names,
                      const fs::path& file, const std::string& label_column) {
  const std::string label =
      first.has_names && first.label ? first.names[*first.label] : label_column;
  CsvLayout layout = find_layout(file, {label, names});
  if (!layout.has_names || names.empty()) {
    copy_columns(first, layout);
  } else if (!layout.label && label_column.empty()) {
    return find_layout(file, {.features = names});
  }
  return layout;
}

Error no_label(const CsvLayout& layout, const std::string& wanted) {
  return Error{
      fmt::format("'{}' has {}; give --label-column a column's name, or its number from 1 to {}",
                  layout.path.string(),
                  wanted.empty() ? "no column that is clearly the label"
                                 : fmt::format("no column '{}'", wanted),
                  layout.names.size())};
}

class CsvReader : public DataReader {
 public:
  [[nodiscard]] std::string format() const override { return "a CSV file with a column of labels"; }

  [[nodiscard]] bool accepts(const fs::path& path) const override {
    if (fs::is_directory(path)) return !tables_in(path).empty();
    // Workbooks are taken so that they can be told what to do.
    return is_one_of(kind_of(path), {".csv", ".tsv", ".txt", ".data", ".xlsx", ".xls", ".ods"});
  }

  [[nodiscard]] Data read(const fs::path& path, const ReadOptions& options) const override {
    Parts parts;
    std::optional<CsvLayout> first;
    std::vector<std::string> names = options.feature_names;
    for (const auto& [split, file] : find_tables(path)) {
      CsvLayout layout = first ? layout_like(*first, names, file, options.label_column)
                               : find_layout(file, {options.label_column, names});
      const bool is_enough = !options.needs_labels && options.shape &&
                             options.shape->size() == std::ssize(layout.features);
      if (!layout.label && !is_enough) {
        // The test file of a competition has no labels.
        if (first) continue;
        throw no_label(layout, options.label_column);
      }
      if (layout.features.empty())
        throw Error(fmt::format("'{}' has labels, but no features; add some", file.string()));
      Part& part = parts[split] = TableReader(layout).read(options);
      if (first) continue;
      if (layout.has_names && names.empty()) {
        for (const std::size_t column : layout.features) names.push_back(layout.names[column]);
      }
      if (layout.has_names) part.feature_names = names;
      first = std::move(layout);
    }
    const std::vector<std::string> classes = classes_in(parts, ClassOrder::by_value);
    return assemble(std::move(parts), classes, options.shape);
  }
};

}  // namespace

std::shared_ptr<const DataReader> make_csv_reader() { return std::make_shared<CsvReader>(); }

}  // namespace bnnopt::datasets
