#include "bnnopt/plugin/loader.hpp"

#include "bnnopt/base/files.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt::test {
namespace {

namespace fs = std::filesystem;

const fs::path modules = TEST_MODULES;

TEST_CASE("The installed plugins are found, and none in the working folder") {
  const fs::path before = fs::current_path();
  fs::current_path(modules);
  Registry registry;
  load_plugins(registry);
  CHECK(registry.readers.get("idx") != nullptr);
  CHECK_THROWS_AS(registry.trainers.get("good"), Error);

  load_plugin(registry, "good.so");
  CHECK_NOTHROW(registry.trainers.get("good"));
  fs::current_path(before);
}

TEST_CASE("What is not a usable plugin is refused with its name and the cause") {
  const ScratchFolder folder;
  write_file(folder / "text.so", "not a library");
  const std::vector<std::pair<fs::path, std::string>> cases{
      {modules / "other_abi.so", "it has ABI version"},
      {modules / "no_descriptor.so", "it is not a plugin"},
      {folder / "text.so", "build it again"},
      {folder / "missing.so", "no such file"},
      {"libc.so.6", "no such file"}};
  Registry registry;
  for (const auto& [path, cause] : cases) {
    CHECK_THROWS_WITH(load_plugin(registry, path),
                      ContainsSubstring(path.string()) && ContainsSubstring(cause));
  }
  CHECK_THROWS_WITH(load_plugins(registry, folder / "none"), ContainsSubstring("plugin folder"));
}

TEST_CASE("A plugin that fails halfway leaves the registry unchanged") {
  Registry registry;
  registry.evaluators.add("good", {});
  CHECK_THROWS_WITH(load_plugin(registry, modules / "good.so"),
                    ContainsSubstring("two plugins offer the evaluator 'good'"));
  CHECK(registry.trainers.entries().empty());
}

}  // namespace
}  // namespace bnnopt::test
