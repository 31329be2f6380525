#include "option.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <sstream>
#include <utility>

#include "bnnopt/base/error.hpp"

namespace bnnopt::cli {

namespace {

// A double holds every int and every seed exactly, and lets 1e3 and 10.0 count as whole numbers.
template <class Integer>
Integer whole_number(const std::string& text) {
  double number = 0;
  parse(text, number);
  if (number != std::floor(number)) throw Error(fmt::format("{} is not a whole number", text));
  using Limits = std::numeric_limits<Integer>;
  if (number < Limits::min() || number > Limits::max()) {
    throw Error(fmt::format("{} is out of range; use 0 to {}", text, Limits::max()));
  }
  return static_cast<Integer>(number);
}

}  // namespace

void parse(const std::string& text, bool& value) {
  constexpr std::array<std::string_view, 8> names{"true", "false", "yes", "no",
                                                  "on",   "off",   "1",   "0"};
  value = find_name("choice", text, names) % 2 == 0;
}

void parse(const std::string& text, int& value) { value = whole_number<int>(text); }

void parse(const std::string& text, std::int64_t& value) { value = whole_number<int>(text); }

void parse(const std::string& text, Seed& value) { value = whole_number<Seed>(text); }

void parse(const std::string& text, double& value) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value)) {
    throw Error(fmt::format("'{}' is not a number; write it like 1000 or 0.25", text));
  }
}

void parse(const std::string& text, std::string& value) {
  if (text.empty()) throw Error("the value is empty; give one");
  const char* home = std::getenv("HOME");
  value = text.starts_with("~/") && home != nullptr ? home + text.substr(1) : text;
}

void parse(const std::string& text, std::filesystem::path& value) {
  std::string expanded;
  parse(text, expanded);
  value = expanded;
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::istringstream stream(text);
  std::vector<std::string> parts;
  for (std::string part; std::getline(stream >> std::ws, part, separator);)
    parts.push_back(part.substr(0, part.find_last_not_of(' ') + 1));
  return parts;
}

std::string number_text(double number) { return fmt::format("{}", number); }

Option required(Option option) {
  option.required = true;
  return option;
}

Option noting(Option option, bool& given) {
  option.set = [&given, set = option.set](const std::string& text) {
    given = true;
    set(text);
  };
  return option;
}

Option positional(Option option) {
  option.is_positional = true;
  return required(std::move(option));
}

}  // namespace bnnopt::cli
