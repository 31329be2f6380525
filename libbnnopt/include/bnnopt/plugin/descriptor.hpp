#pragma once

#include <cstdint>

#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

/// Raised whenever a change to the public headers breaks plugins that are already compiled.
inline constexpr std::uint32_t plugin_abi_version = 1;

/// What a loadable plugin exports, as the C symbol `bnnopt_plugin`.
struct PluginDescriptor {
  std::uint32_t abi_version;
  const char* name;
  void (*register_with)(Registry&);
};

}  // namespace bnnopt

/// Put this once in a module to make it loadable.
#define BNNOPT_PLUGIN(name, register_function)                                                    \
  extern "C" __attribute__((visibility("default"))) const bnnopt::PluginDescriptor bnnopt_plugin{ \
      bnnopt::plugin_abi_version, name, register_function};
