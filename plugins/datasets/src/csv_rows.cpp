#include "csv_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <map>

namespace bnnopt::datasets {

namespace {

namespace fs = std::filesystem;

constexpr std::size_t buffer_bytes = 1U << 16U;
constexpr std::size_t max_row_bytes = 1U << 24U;
constexpr std::size_t max_columns = 1U << 20U;
constexpr std::size_t head_rows = 200;
constexpr std::size_t head_cells = 1U << 20U;

bool is_blank(int letter) { return letter == ' ' || letter == '\t' || letter == '\0'; }

struct Attempt {
  Head head;
  // Under the wrong separator, a quote that closes a cell may seem to open one.
  std::exception_ptr failure;
};

Attempt attempt_with(const fs::path& path, char separator) {
  Attempt attempt{{separator}};
  std::vector<Row>& rows = attempt.head.rows;
  RowReader reader(path, separator);
  Row row;
  try {
    for (std::size_t cells = 0;
         rows.size() < head_rows && cells < head_cells && reader.next(row);) {
      rows.push_back(row);
      cells += row.cells.size();
    }
  } catch (const Error&) {
    attempt.failure = std::current_exception();
  }
  return attempt;
}

// The largest share of the rows that are divided into the same number of cells.
double agreement(const Head& head) {
  std::map<std::size_t, int> rows_of_width;
  int most = 0;
  for (const Row& row : head.rows) {
    if (row.cells.size() > 1) most = std::max(most, ++rows_of_width[row.cells.size()]);
  }
  return most == 0 ? 0 : most / static_cast<double>(head.rows.size());
}

}  // namespace

RowReader::RowReader(const fs::path& path, char separator) : file_(path), separator_(separator) {
  refill();
  const std::string_view start(reinterpret_cast<const char*>(buffer_.data()), buffer_.size());
  if (start.starts_with("\xef\xbb\xbf")) at_ = 3;
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff"))
    throw bad_line(path, 1, "it is UTF-16; save it as CSV in UTF-8");
  if (start.starts_with("PK\x03\x04") || start.starts_with("\xd0\xcf\x11\xe0"))
    throw bad_line(path, 1, "it is a workbook or an archive; save the sheet as CSV");
}

bool RowReader::next(Row& row) {
  while (peek() != end) {
    row.line = row_line_ = line_;
    row_bytes_ = 0;
    row.cells.clear();
    while (read_cell(row.cells.emplace_back()) == separator_) {
      if (row.cells.size() > max_columns)
        throw bad_line(file_.name(), row.line, "it has over a million columns; use fewer");
    }
    if (std::ranges::count(row.cells, std::string()) < std::ssize(row.cells)) return true;
  }
  return false;
}

bool RowReader::refill() {
  row_bytes_ += buffer_.size();
  if (row_bytes_ > max_row_bytes)
    throw bad_line(file_.name(), row_line_, "its row is over 16 MiB; close any open quote");
  buffer_.resize(buffer_bytes);
  buffer_.resize(file_.read(buffer_));
  at_ = 0;
  return !buffer_.empty();
}

int RowReader::take() {
  const int letter = peek();
  if (letter == end) return end;
  ++at_;
  if (letter != '\r' && letter != '\n') return letter;
  if (letter == '\r' && peek() == '\n') ++at_;
  ++line_;
  return '\n';
}

int RowReader::read_cell(std::string& cell) {
  int letter = take();
  while (letter != separator_ && is_blank(letter)) letter = take();
  if (letter == '"') {
    read_quoted(cell);
    letter = take();
  }
  for (; letter != separator_ && letter != '\n' && letter != end; letter = take())
    cell += static_cast<char>(letter);
  while (!cell.empty() && is_blank(cell.back())) cell.pop_back();
  return letter;
}

void RowReader::read_quoted(std::string& cell) {
  const std::int64_t opened = line_;
  for (int letter = take(); letter != '"' || peek() == '"'; letter = take()) {
    if (letter == end)
      throw bad_line(file_.name(), opened, "a quote opens and never closes; close or remove it");
    if (letter == '"') take();
    if (!cell.empty() || !is_blank(letter)) cell += static_cast<char>(letter);
  }
}

Head read_head(const fs::path& path) {
  Attempt best;
  // The comma comes last and so loses a tie, as decimal commas can divide rows evenly too.
  for (const char separator : {'\t', ';', '|', ','}) {
    Attempt attempt = attempt_with(path, separator);
    if (agreement(attempt.head) > agreement(best.head) ||
        (attempt.failure && agreement(best.head) == 0))
      best = std::move(attempt);
  }
  if (best.failure) std::rethrow_exception(best.failure);
  if (best.head.rows.empty()) {
    throw Error(fmt::format("'{}' has no columns; divide them with commas, semicolons or tabs",
                            path.string()));
  }
  return std::move(best.head);
}

Error bad_line(const fs::path& path, std::int64_t line, std::string_view problem) {
  return Error{fmt::format("cannot read '{}', line {}: {}", path.string(), line, problem)};
}

}  // namespace bnnopt::datasets
