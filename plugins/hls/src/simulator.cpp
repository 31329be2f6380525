#include "simulator.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <sstream>

#include "bnnopt/base/temporary_folder.hpp"
#include "bnnopt/hardware/test_bench.hpp"
#include "bnnopt/plugins/hls.hpp"

namespace bnnopt {

namespace {

namespace fs = std::filesystem;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

fs::path ap_types_folder() {
  if (const fs::path vitis = environment("XILINX_HLS"); !vitis.empty())
    return fs::absolute(vitis / "include");
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&environment), &library);
  return fs::weakly_canonical(library.dli_fname).parent_path() / "bnnopt/ap_types";
}

void compile(const fs::path& project, const fs::path& work, const ProgressCallback& progress) {
  const std::optional<fs::path> headers = find_ap_types();
  if (!headers) {
    throw Error(fmt::format(
        "C simulation needs AMD's ap_fixed.h, which is not in '{}'; set XILINX_HLS to a Vitis "
        "installation, or unset it and build or install bnnopt with ./bootstrap",
        ap_types_folder().string()));
  }
  // As in make, $CXX may hold a launcher or options.
  std::istringstream words(environment("CXX"));
  std::vector<std::string> command(std::istream_iterator<std::string>(words), {});
  if (command.empty()) command = {"c++"};
  const auto optimizes = [](const std::string& word) { return word.starts_with("-O"); };
  if (std::ranges::none_of(command, optimizes)) command.emplace_back("-O2");
  command.insert(command.end(), {"-std=c++14", "-DNDEBUG", "-I", project / "sim", "-isystem",
                                 *headers, project / "accelerator.cpp", project / "testbench.cpp",
                                 "-o", work / "testbench"});
  test_bench::run_tool(command, fs::current_path(), "compiling",
                       fmt::format("the project in '{}' does not compile", project.string()),
                       progress);
}

}  // namespace

std::optional<fs::path> find_ap_types() {
  fs::path folder = ap_types_folder();
  std::error_code ignored;
  if (!fs::exists(folder / "ap_fixed.h", ignored)) return {};
  return folder;
}

Simulation hls::simulate(const fs::path& folder, const fixed::Network& network,
                         const Images& images, const RunOptions& options,
                         const ProgressCallback& progress) {
  validate(network, images, options);
  const TemporaryFolder work;
  compile(fs::absolute(folder), work.path(), progress);
  return test_bench::run(work / "testbench", work.path(), network, images, options, progress)
      .simulation;
}

}  // namespace bnnopt
