#include "bnnopt/plugin/descriptor.hpp"

extern "C" const bnnopt::PluginDescriptor bnnopt_plugin{bnnopt::plugin_abi_version + 1, "other",
                                                        nullptr};
