// Tables with a row for each sample: its label, and its pixels or features.

#include <fmt/format.h>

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
  TableReader(CsvLayout layout, std::size_t label) : layout_(std::move(layout)), label_(label) {}

  Part read(const ProgressCallback& progress) {
    const std::size_t count = layout_.features.size();
    Part part{layout_.path.string(), {static_cast<int>(count)}};
    RowReader rows(layout_.path, layout_.separator);
    Floats features(count);
    while (rows.next(row_)) {
      if (row_.line < layout_.first_line) continue;
      if (part.labels.size() % 1024 == 0) {
        report(progress, {"reading " + layout_.path.filename().string(), rows.fraction(),
                          fmt::format("{} rows", part.labels.size())});
      }
      require_width();
      part.lines.push_back(row_.line);
      part.labels.push_back(label_of(part));
      for (std::size_t at = 0; at < count; ++at) features[at] = feature(layout_.features[at]);
      append(part.values, features);
      const std::size_t value_bytes =
          std::holds_alternative<Bytes>(part.values) ? 1 : sizeof(float);
      if (part.labels.size() * (count * value_bytes + sizeof(std::string)) > max_data_bytes)
        throw bad(
            fmt::format("it is over the limit of {} GiB; use fewer rows", max_data_bytes >> 30));
    }
    marks_.require_clear(layout_.path, layout_.separator);
    const std::string& last = part.labels.back();
    if (is_one_of(plain(last), {"total", "totals", "grandtotal", "sum", "mean", "average"}) &&
        std::ranges::count(part.labels, last) == 1)
      throw bad_line(layout_.path, part.lines.back(), "it is a row of totals; remove it");
    return part;
  }

 private:
  [[nodiscard]] Error bad(std::string_view problem) const {
    return bad_line(layout_.path, row_.line, problem);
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

  [[nodiscard]] std::string label_of(const Part& part) const {
    const std::string_view cell = row_[label_];
    if (const std::optional<double> number = number_in(cell)) return numbered_class(*number, part);
    if (is_one_of(cell, {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"})) {
      throw bad(fmt::format("{} has no label{}; give the row a class, or remove it",
                            layout_.title_of(label_),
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
  std::size_t label_;
  Row row_;
  DecimalMarks marks_;
};

// Gives `other` the features of `first`, in their order. Returns false if it has only those, as
// the test file of a competition does.
bool match_columns(const CsvLayout& first, CsvLayout& other) {
  if (!first.has_header() || !other.has_header()) {
    if (other.names.size() + 1 == first.names.size()) return false;
    if (other.names.size() == first.names.size()) {
      other.label = first.label;
      other.features = first.features;
    }
    return true;
  }
  std::multimap<std::string, std::size_t> columns;
  for (std::size_t column = 0; column < other.names.size(); ++column)
    columns.emplace(plain(other.names[column]), column);
  const auto take = [&](std::size_t column) -> std::optional<std::size_t> {
    const auto [found, end] = columns.equal_range(plain(first.names[column]));
    if (found == end) return {};
    return columns.extract(found).mapped();
  };
  other.features.clear();
  for (const std::size_t column : first.features) {
    const std::optional<std::size_t> twin = take(column);
    if (!twin) {
      throw Error(fmt::format("'{}' lacks {} of '{}'; give both the same columns",
                              other.path.string(), first.title_of(column), first.path.string()));
    }
    other.features.push_back(*twin);
  }
  if (const auto label = first.label ? take(*first.label) : std::nullopt) other.label = label;
  return other.label && std::ranges::count(other.features, *other.label) == 0;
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
    for (const auto& [split, file] : find_tables(path)) {
      CsvLayout layout = find_layout(file, options.label_column);
      if (first && !match_columns(*first, layout)) continue;
      if (!layout.label) throw no_label(layout, options.label_column);
      if (layout.features.empty())
        throw Error(fmt::format("'{}' has labels, but no features; add some", file.string()));
      parts[split] = TableReader(layout, *layout.label).read(options.progress);
      if (!first) first = std::move(layout);
    }
    const std::vector<std::string> classes = classes_in(parts, ClassOrder::by_value);
    return assemble(std::move(parts), classes, options.shape);
  }
};

}  // namespace

std::shared_ptr<const DataReader> make_csv_reader() { return std::make_shared<CsvReader>(); }

}  // namespace bnnopt::datasets
