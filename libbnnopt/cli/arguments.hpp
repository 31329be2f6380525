#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "syntax.hpp"

namespace bnnopt::cli {

/// What was typed.
struct Arguments {
  std::string command;
  /// By `Option::name`.
  std::map<std::string, std::vector<std::string>> values;
  std::optional<std::string> config;
};

/// Returns nothing if it has printed the help or the version instead.
[[nodiscard]] std::optional<Arguments> parse_arguments(const std::vector<Syntax>& commands,
                                                       int argc, const char* const* argv);

}  // namespace bnnopt::cli
