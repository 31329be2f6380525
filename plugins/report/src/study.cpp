#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "bnnopt/flow/json.hpp"
#include "formats.hpp"

namespace bnnopt::reporting {

namespace {

using Column = std::vector<double>;

// One word for a POSIX shell.
std::string shell_word(const std::string& text) {
  constexpr const char* plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
  if (!text.empty() && text.find_first_not_of(plain) == std::string::npos) return text;
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + "'";
}

void add_export_command(Json& design, const Json& settings) {
  // The model of a beaten design is not kept.
  if (!design.contains("model") || design.at("model").get<std::string>().empty()) return;
  const auto model = std::filesystem::absolute(design.at("model").get<std::string>());
  std::string command = "bnnopt export " + shell_word(model.string()) + " --to hls";
  // Only a search for latency has the device and its budget.
  for (const std::string name : {"data", "label-column", "device", "max-dsp", "max-lut", "max-ff",
                                 "max-bram18", "engines", "lut-multipliers"}) {
    if (!settings.contains(name) || settings.at(name) == "the default") continue;
    command += " --" + name + " " + shell_word(settings.at(name));
  }
  const Json& samples = design.at("params").at("samples");
  if (samples != default_samples) command += " --samples " + samples.dump();
  design["export"] = command + " --out " + shell_word(model.stem().string() + "-hls");
}

// With a mean of 0 and a length of 1, so that an inner product is Pearson's correlation.
Column standardized(Column column) {
  const double mean =
      std::accumulate(column.begin(), column.end(), 0.0) / static_cast<double>(column.size());
  for (double& value : column) value -= mean;
  const double length =
      std::sqrt(std::inner_product(column.begin(), column.end(), column.begin(), 0.0));
  for (double& value : column) value /= length;
  return column;
}

// Over the complete trials. What never varies is left out.
Json correlation_of(const Json& study) {
  nlohmann::ordered_map<std::string, Column> columns;
  std::size_t trials = 0;
  for (const Json& trial : study.at("trials")) {
    if (trial.at("validation").is_null()) continue;
    ++trials;
    for (const auto& [name, value] : trial.at("params").items()) {
      if (value.is_number()) columns[name].push_back(value);
    }
    for (const std::string& name : {std::string("accuracy"), std::string("ece"), std::string("ape"),
                                    study.at("goal").at("cost").get<std::string>()}) {
      columns[name].push_back(trial.at("validation").at(name));
    }
  }
  Json names = Json::array();
  std::vector<Column> varying;
  for (const auto& [name, column] : columns) {
    // Two points always lie on a line.
    if (trials < 3 || column.size() < trials) continue;
    if (std::ranges::min(column) == std::ranges::max(column)) continue;
    names.push_back(name);
    varying.push_back(standardized(column));
  }
  Json matrix = Json::array();
  for (const Column& one : varying) {
    Json& row = matrix.emplace_back();
    for (const Column& other : varying) {
      row.push_back(
          std::clamp(std::inner_product(one.begin(), one.end(), other.begin(), 0.0), -1.0, 1.0));
    }
  }
  return {{"names", names}, {"matrix", matrix}};
}

}  // namespace

Json study_of(const ExploreSummary& summary) {
  Json study = Json::parse(search_json(summary));
  const Json settings = study.at("settings");
  for (const char* list : {"trials", "finalists", "front"}) {
    for (Json& design : study.at(list)) add_export_command(design, settings);
  }
  for (const char* one : {"best", "nearest_miss"}) add_export_command(study.at(one), settings);
  study["correlation"] = correlation_of(study);
  return study;
}

}  // namespace bnnopt::reporting
