#include "csv_numbers.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <limits>

#include "csv_rows.hpp"
#include "naming.hpp"

namespace bnnopt::datasets {

namespace {

template <class Number>
std::optional<Number> parse(std::string_view text) {
  Number value{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size()) return {};
  return value;
}

}  // namespace

std::optional<double> number_in(std::string_view cell) {
  if (cell.starts_with('+')) cell.remove_prefix(1);
  // Most cells are pixels.
  if (const std::optional<int> whole = parse<int>(cell)) return *whole;
  std::optional<double> value = parse<double>(cell);
  if (!value) {
    std::string pointed(cell);
    std::ranges::replace(pointed, ',', '.');
    value = parse<double>(pointed);
  }
  if (value && std::abs(*value) <= std::numeric_limits<float>::max()) return value;
  return {};
}

std::optional<double> feature_in(std::string_view cell) {
  if (const std::optional<double> number = number_in(cell)) return number;
  const std::string word = lower_case(cell);
  if (word == "true" || word == "false") return word == "true" ? 1 : 0;
  return {};
}

void DecimalMarks::note(std::string_view number, std::int64_t line) {
  const auto mark =
      std::ranges::find_if(number, [](char letter) { return letter == '.' || letter == ','; });
  if (mark == number.end()) return;
  Use& use = *mark == '.' ? point_ : comma_;
  if (use.line == 0) use = {std::string(number), line};
  if (!use.may_mark_thousands) return;
  const std::string_view digits = number.substr(number.find_first_not_of("+-"));
  const std::size_t before = digits.find(*mark);
  use.may_mark_thousands =
      before >= 1 && before <= 3 && digits.front() != '0' && digits.size() == before + 4;
}

void DecimalMarks::require_clear(const std::filesystem::path& path, char separator) const {
  constexpr std::string_view remedy =
      "save the numbers with one decimal mark and none for thousands";
  if (point_.line > 0 && comma_.line > 0) {
    throw bad_line(path, comma_.line,
                   fmt::format("'{}' has a comma, but '{}' in line {} has a point; {}",
                               comma_.number, point_.number, point_.line, remedy));
  }
  // Spreadsheets write semicolons in the countries where a point marks thousands.
  const Use& doubtful = comma_.line == 0 && separator == ';' ? point_ : comma_;
  if (doubtful.line > 0 && doubtful.may_mark_thousands) {
    throw bad_line(path, doubtful.line,
                   fmt::format("'{}' may be a fraction or over a thousand; save the file with "
                               "commas between cells, decimal points and no mark for thousands",
                               doubtful.number));
  }
}

}  // namespace bnnopt::datasets
