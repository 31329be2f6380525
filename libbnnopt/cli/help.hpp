#pragma once

#include <string>
#include <vector>

#include "syntax.hpp"

namespace bnnopt::cli {

[[nodiscard]] std::string program_help(const std::vector<Syntax>& commands);
[[nodiscard]] std::string command_help(const Syntax& command);

}  // namespace bnnopt::cli
