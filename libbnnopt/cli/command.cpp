#include "command.hpp"

#include <cstdio>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/plugin/loader.hpp"
#include "interrupt.hpp"

namespace bnnopt::cli {

OptionGroup Context::options() {
  return {
      "General",
      {flag("json", json_, "Print the result as JSON"), flag("quiet", quiet_, "Show no progress"),
       option("plugin", "FILE.so", plugins_, "Load this plugin too; may be repeated")}};
}

const Registry& Context::registry() {
  if (registry_) return *registry_;
  Registry loaded;
  load_plugins(loaded);
  for (const std::filesystem::path& plugin : plugins_) load_plugin(loaded, plugin);
  return registry_.emplace(std::move(loaded));
}

ProgressCallback Context::progress() {
  catch_interrupts();
  return [this](const Progress& progress) {
    if (!quiet_) line_.show(progress);
    return !interrupted();
  };
}

ProgressCallback Context::resumable_progress() {
  return [this, usual = progress()](const Progress& progress) {
    if (usual(progress)) return true;
    note("Stopping. Run the same command again to go on.");
    // So that it is said once, and is the last word.
    quiet_ = true;
    return false;
  };
}

void Context::note(const std::string& line) {
  line_.clear();
  if (!quiet_) std::fprintf(stderr, "%s\n", line.c_str());
}

void Context::print(const std::string& text) {
  line_.clear();
  if (std::fputs(text.c_str(), stdout) == EOF || std::fflush(stdout) != 0) {
    throw Error("cannot write to standard output; check where it leads");
  }
}

}  // namespace bnnopt::cli
