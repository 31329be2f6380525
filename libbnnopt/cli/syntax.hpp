#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "option.hpp"

namespace bnnopt::cli {

struct Help {
  std::string name;
  std::string summary;
  /// What follows the command's name in a typical call.
  std::string example;
};

/// What a command accepts.
struct Syntax {
  Help help;
  std::vector<OptionGroup> groups;
};

/// The position of the command called `name`. Throws an `Error` that lists the commands.
[[nodiscard]] std::size_t find_command(const std::vector<Syntax>& commands, std::string_view name);

/// Throws an `Error` that lists the command's options if it has none called `name`.
[[nodiscard]] const Option& find_option(const Syntax& command, std::string_view name);

}  // namespace bnnopt::cli
