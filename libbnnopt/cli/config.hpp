#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace bnnopt::cli {

/// A key of a config file, with its values as they would be typed on the command line.
struct Setting {
  /// The table that holds it, or empty at the top of the file.
  std::string section;
  std::string key;
  std::vector<std::string> values;
  /// The file and the line, for messages.
  std::string place;
};

/// Reads a TOML file. Throws an `Error` that names the line at fault.
[[nodiscard]] std::vector<Setting> read_config(const std::filesystem::path& path);

}  // namespace bnnopt::cli
