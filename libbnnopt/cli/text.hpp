#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "bnnopt/flow/evaluate.hpp"

// Results for people to read.
namespace bnnopt::cli {

using Row = std::vector<std::string>;

/// Aligned columns. `alignment` has '<' or '>' for each.
[[nodiscard]] std::string table(std::string_view alignment, const std::vector<Row>& rows);
/// The same with a rule under the first row.
[[nodiscard]] std::string titled_table(std::string_view alignment, std::vector<Row> rows);

/// Such as "1,250,000".
[[nodiscard]] std::string grouped(std::int64_t number);
/// Such as "99.07%".
[[nodiscard]] std::string percent(double fraction);
/// Such as "1 image" or "2,000 images".
[[nodiscard]] std::string counted(std::int64_t number, std::string_view noun);
/// Such as "4.2 s", "3 min 20 s" or "2 h 5 min".
[[nodiscard]] std::string duration(double seconds);

/// `flop` and `flop_cached`, each with what it means.
[[nodiscard]] std::vector<Row> flop_rows(std::int64_t flop, std::int64_t flop_cached, int samples);
/// A line for each metric that `evaluate` or `calibrate` gave, with its definition.
[[nodiscard]] std::string metrics_table(const Metrics& metrics, const EvaluateOptions& options);

/// The line that says which files a report has.
[[nodiscard]] std::string report_note(const std::vector<std::filesystem::path>& files);

}  // namespace bnnopt::cli
