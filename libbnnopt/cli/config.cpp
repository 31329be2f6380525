#include "config.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/files.hpp"

namespace bnnopt::cli {

namespace {

std::string place_of(const std::filesystem::path& path, const toml::source_region& source) {
  return fmt::format("'{}', line {}", path.string(), source.begin.line);
}

std::string text_of(const toml::node& value, const Setting& setting) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* number = value.as_integer()) return fmt::to_string(number->get());
  if (const auto* number = value.as_floating_point()) return fmt::to_string(number->get());
  if (const auto* truth = value.as_boolean()) return fmt::to_string(truth->get());
  throw Error(
      fmt::format("{}: {} holds a date or a nested list; give a number, true, false or quoted text",
                  setting.place, setting.key));
}

void collect(const std::filesystem::path& path, const toml::table& table,
             const std::string& section, std::vector<Setting>& settings) {
  for (const auto& [key, value] : table) {
    if (const auto* inner = value.as_table();
        inner != nullptr && !inner->is_inline() && section.empty()) {
      collect(path, *inner, std::string(key), settings);
      continue;
    }
    Setting setting{section, std::string(key), {}, place_of(path, value.source())};
    if (const auto* list = value.as_array()) {
      for (const toml::node& element : *list) setting.values.push_back(text_of(element, setting));
    } else if (const auto* fields = value.as_table()) {
      for (const auto& [name, field] : *fields) {
        setting.values.push_back(fmt::format("{}={}", name.str(), text_of(field, setting)));
      }
    } else {
      setting.values.push_back(text_of(value, setting));
    }
    settings.push_back(std::move(setting));
  }
}

}  // namespace

std::vector<Setting> read_config(const std::filesystem::path& path) {
  std::vector<Setting> settings;
  try {
    collect(path, toml::parse(read_file(path)), "", settings);
  } catch (const toml::parse_error& error) {
    throw Error(fmt::format(
        "{}: {}; write TOML in UTF-8, with lines such as scale = 0.5 and data = \"mnist\"",
        place_of(path, error.source()), error.description()));
  }
  return settings;
}

}  // namespace bnnopt::cli
