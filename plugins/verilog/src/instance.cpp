#include "instance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

namespace bnnopt::verilog {

namespace {

// Lines break at spaces.
std::string wrapped(const std::vector<std::string>& items) {
  constexpr std::size_t width = 100;
  const std::string indent(5, ' ');
  std::istringstream words(fmt::format("{}", fmt::join(items, ", ")));
  std::string text;
  std::string line = indent;
  for (std::string word; words >> word; line += ' ' + word) {
    if (line != indent && line.size() + word.size() >= width)
      text += std::exchange(line, indent) + '\n';
  }
  return text + line;
}

}  // namespace

Instance& Instance::set(
    std::initializer_list<std::pair<std::string_view, std::int64_t>> parameters) {
  for (const auto& [name, value] : parameters)
    parameters_.push_back(fmt::format(".{}({})", name, value));
  return *this;
}

Instance& Instance::set_file(std::string_view parameter, std::string_view path) {
  parameters_.push_back(fmt::format(".{}(\"{}\")", parameter, path));
  return *this;
}

Instance& Instance::set_list(std::string_view parameter, int bits,
                             const std::vector<int>& entries) {
  parameters_.push_back(
      fmt::format(".{}({{{}'d{}}})", parameter, bits,
                  fmt::join(entries.rbegin(), entries.rend(), fmt::format(", {}'d", bits))));
  return *this;
}

Instance& Instance::connect(std::string_view port, std::string_view signal) {
  ports_.push_back(fmt::format(".{}({})", port, signal));
  return *this;
}

Instance& Instance::connect_namesakes(std::initializer_list<std::string_view> ports) {
  for (const std::string_view port : ports) connect(port, port);
  return *this;
}

std::string Instance::text(std::string_view name) const {
  return fmt::format("  {} #(\n{}\n  ) {} (\n{});\n", module_, wrapped(parameters_), name,
                     wrapped(ports_));
}

Table& Table::add(std::int64_t value, int bits) {
  for (int bit = 0; bit < bits; ++bit) row_.push_back((value >> bit & 1) != 0);
  return *this;
}

void Table::end_row() {
  for (row_.resize((row_.size() + 3) / 4 * 4); !row_.empty();) {
    int digit = 0;
    for (int bit = 0; bit < 4; ++bit, row_.pop_back()) digit = 2 * digit + (row_.back() ? 1 : 0);
    text_ += "0123456789abcdef"[digit];
  }
  text_ += '\n';
}

}  // namespace bnnopt::verilog
