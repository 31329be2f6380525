#include "text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "exit_text.hpp"

namespace bnnopt::cli {

namespace {

std::vector<std::size_t> column_widths(std::size_t columns, const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(columns);
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths.at(column) = std::max(widths.at(column), row[column].size());
    }
  }
  return widths;
}

}  // namespace

std::string table(std::string_view alignment, const std::vector<Row>& rows) {
  const std::vector<std::size_t> widths = column_widths(alignment.size(), rows);
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - row[column].size(), ' ');
      line += alignment[column] == '<' ? row[column] + padding : padding + row[column];
      line += "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string titled_table(std::string_view alignment, std::vector<Row> rows) {
  Row rule;
  for (const std::size_t width : column_widths(alignment.size(), rows))
    rule.emplace_back(width, '-');
  rows.insert(rows.begin() + 1, rule);
  return table(alignment, rows);
}

std::string grouped(std::int64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(std::int64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string percent(double fraction) { return fmt::format("{:.2f}%", 100 * fraction); }

std::string duration(double seconds) {
  const auto whole = std::llround(seconds);
  if (whole < 10) return fmt::format("{:.1f} s", seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::vector<Row> flop_rows(std::int64_t flop, std::int64_t flop_cached, int samples) {
  return {{"FLOP", grouped(flop), "per image, with " + counted(samples, "sample")},
          {"FLOP cached", grouped(flop_cached), "with the deterministic part run once"}};
}

std::string metrics_table(const Metrics& metrics, const EvaluateOptions& options) {
  const NamedValues values = values_of(metrics);
  std::vector<Row> rows{{"", "value", "95% interval", "uncalibrated", ""}};
  const auto add = [&](const char* key, const char* name, auto&& text_of, std::string meaning) {
    if (!values.contains(key)) return;
    const auto [low, high] = metrics.intervals.at(key);
    rows.push_back({name, text_of(values.at(key)), text_of(low) + " to " + text_of(high),
                    text_of(metrics.raw.at(key)), std::move(meaning)});
  };
  const auto four_places = [](double value) { return fmt::format("{:.4f}", value); };
  add("accuracy", "accuracy", percent, "on " + counted(metrics.images, "image"));
  add("ece", "ECE", percent, fmt::format("top label, {} equal bins", options.ece_bins));
  add("ape", "aPE", four_places, "nats, on Gaussian noise; higher is better");
  add("nll", "NLL", four_places, "nats");
  add("brier", "Brier score", four_places, "");
  add("mutual_information", "mutual information", four_places, "nats");
  add("noise_mutual_information", "  on noise", four_places, "nats");
  add("ood_auroc", "OOD AUROC", four_places, "by predictive entropy");
  add("ood_fpr95", "OOD FPR95", percent, "pass when 95% of the test images do");

  std::vector<Row> others = flop_rows(metrics.flop, metrics.flop_cached, options.samples);
  others.push_back({"temperature", four_places(metrics.temperature.value_or(1))});
  return table("<>>><", rows) + '\n' + table("<><", others) + exit_metrics_text(metrics);
}

std::string report_note(const std::vector<std::filesystem::path>& files) {
  const std::vector<std::string> names(files.begin(), files.end());
  return fmt::format("The report is in {}.\n", fmt::join(names, ", "));
}

}  // namespace bnnopt::cli
