#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace bnnopt::datasets {

/// The finite number in a cell, with a decimal point or a decimal comma.
[[nodiscard]] std::optional<double> number_in(std::string_view cell);

/// The same, but "true" is 1 and "false" is 0.
[[nodiscard]] std::optional<double> feature_in(std::string_view cell);

/// "1,234" and "1.234" mean one thing or another by the country. The file's other numbers tell.
class DecimalMarks {
 public:
  void note(std::string_view number, std::int64_t line);
  /// Throws `Error` unless the marks that were noted are surely decimal.
  void require_clear(const std::filesystem::path& path, char separator) const;

 private:
  struct Use {
    /// The first number that has the mark.
    std::string number;
    std::int64_t line = 0;
    bool may_mark_thousands = true;
  };

  Use point_;
  Use comma_;
};

}  // namespace bnnopt::datasets
