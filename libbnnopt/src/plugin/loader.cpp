#include "bnnopt/plugin/loader.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <set>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/plugin/descriptor.hpp"

namespace bnnopt {

namespace {

namespace fs = std::filesystem;

const PluginDescriptor& open_module(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) throw Error("there is no such file; check the path");
  // Given a bare name, dlopen would search the system's folders.
  void* module = dlopen(fs::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (module == nullptr) throw Error(fmt::format("{}; build it again", dlerror()));

  const auto* descriptor = static_cast<const PluginDescriptor*>(dlsym(module, "bnnopt_plugin"));
  if (descriptor == nullptr) throw Error("it is not a plugin; declare one with BNNOPT_PLUGIN");
  if (descriptor->abi_version != plugin_abi_version) {
    throw Error(fmt::format("it has ABI version {}, and this bnnopt has {}; build it again",
                            descriptor->abi_version, plugin_abi_version));
  }
  return *descriptor;
}

}  // namespace

fs::path plugin_folder() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<const void*>(&open_module), &library) == 0) {
    throw InternalError("cannot find the library's own file");
  }
  return fs::weakly_canonical(library.dli_fname).parent_path() / BNNOPT_PLUGIN_FOLDER;
}

void load_plugin(Registry& registry, const fs::path& path) {
  try {
    Registry extended = registry;
    open_module(path).register_with(extended);
    extended.modules.push_back(fs::absolute(path));
    registry = std::move(extended);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot load the plugin '{}': {}", path.string(), error.what()));
  }
}

void load_plugins(Registry& registry, const fs::path& folder) {
  std::error_code error;
  std::set<fs::path> modules;
  for (const fs::path& path : fs::directory_iterator(folder, error)) {
    if (path.extension() == ".so") modules.insert(path);
  }
  if (error) {
    throw Error(fmt::format("cannot read the plugin folder '{}': {}; build or install bnnopt again",
                            folder.string(), error.message()));
  }
  for (const fs::path& path : modules) load_plugin(registry, path);
}

}  // namespace bnnopt
