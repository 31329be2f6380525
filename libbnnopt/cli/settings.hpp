#pragma once

#include <vector>

#include "arguments.hpp"

namespace bnnopt::cli {

/// Sets the options of the command that was called. The command line comes first, then the
/// command's table in the config file, then the top of that file. Throws `Error` for an unknown key
/// anywhere in the file, a bad value, or a required option that is not given.
void apply_settings(const std::vector<Syntax>& commands, const Arguments& arguments);

}  // namespace bnnopt::cli
