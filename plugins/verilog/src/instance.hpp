#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bnnopt::verilog {

/// One use of a module of the library.
class Instance {
 public:
  explicit Instance(std::string module) : module_(std::move(module)) {}

  Instance& set(std::initializer_list<std::pair<std::string_view, std::int64_t>> parameters);
  Instance& set_file(std::string_view parameter, std::string_view path);
  /// As one vector, with the first entry in its lowest bits.
  Instance& set_list(std::string_view parameter, int bits, const std::vector<int>& entries);
  Instance& connect(std::string_view port, std::string_view signal);
  /// Each to the signal of its own name.
  Instance& connect_namesakes(std::initializer_list<std::string_view> ports);

  [[nodiscard]] std::string text(std::string_view name) const;

 private:
  std::string module_;
  std::vector<std::string> parameters_;
  std::vector<std::string> ports_;
};

/// Writes the rows of a file for $readmemh.
class Table {
 public:
  /// Adds the low `bits` of `value` above the row's earlier fields.
  Table& add(std::int64_t value, int bits);
  void end_row();
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::vector<bool> row_;
  std::string text_;
};

}  // namespace bnnopt::verilog
