#pragma once

#include <filesystem>

#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

/// Where the plugins that came with this copy of the library are: bnnopt/plugins beside it.
[[nodiscard]] std::filesystem::path plugin_folder();

/// Loads the module at `path`, which is never searched for, and has it register what it offers. It
/// stays loaded until the process ends. Throws an `Error` that names the file if it is not a plugin
/// or has another `plugin_abi_version`; `registry` is then unchanged.
void load_plugin(Registry& registry, const std::filesystem::path& path);

/// Loads each module in `folder`, in the order of their names.
void load_plugins(Registry& registry, const std::filesystem::path& folder = plugin_folder());

}  // namespace bnnopt
