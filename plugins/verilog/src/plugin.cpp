#include <fmt/format.h>

#include <sstream>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/temporary_folder.hpp"
#include "bnnopt/base/threads.hpp"
#include "bnnopt/hardware/test_bench.hpp"
#include "bnnopt/plugins/verilog.hpp"
#include "netlist.hpp"
#include "printers.hpp"

namespace bnnopt {

namespace {

namespace fs = std::filesystem;

// The tools work on a copy, since make takes no path with a space and the project must not change.
void copy_sources(const fs::path& project, const TemporaryFolder& work) {
  for (const char* name : {"rtl", "tables", "sim", "verilator.f", "map.ys"}) {
    std::error_code error;
    fs::copy(project / name, work / name, fs::copy_options::recursive, error);
    if (error) {
      throw Error(fmt::format("cannot read '{}': {}; export the project again",
                              (project / name).string(), error.message()));
    }
  }
}

// The number behind `label` in what the test bench printed.
std::int64_t cycles_after(const std::string& printed, std::string_view label) {
  std::istringstream words(printed);
  std::int64_t cycles = 0;
  for (std::string word; words >> word;) {
    if (word == label && words >> cycles) return cycles;
  }
  throw Error(fmt::format("the test bench printed no {}; undo any edits to it", label));
}

class VerilogEmitter : public Emitter {
 public:
  [[nodiscard]] ProjectFiles emit(const Plan& plan, const Estimate& estimate,
                                  const GoldenVectors& golden) const override {
    validate(plan.device);
    ProjectFiles files{
#include "embedded_files.inc"
    };
    verilog::print_top(plan, files);
    verilog::print_guide(plan, estimate, files);
    files.merge(test_bench::golden_files(plan.network, golden));
    return files;
  }

  [[nodiscard]] Simulation simulate(const fs::path& folder, const fixed::Network& network,
                                    const Images& images, const RunOptions& options,
                                    const ProgressCallback& progress) const override {
    validate(network, images, options);
    const TemporaryFolder work;
    copy_sources(folder, work);
    const std::string failure =
        fmt::format("the project in '{}' does not compile", folder.string());
    test_bench::run_tool({"verilator", "-f", "verilator.f"}, work.path(), "verilating", failure,
                         progress);
    // For a few images, optimising takes longer than it saves.
    const char* optimization = images.count < 32 ? "OPT_FAST=-O0" : "OPT_FAST=-O1";
    test_bench::run_tool({"make", "--silent", "--file=Vaccelerator.mk", optimization,
                          fmt::format("--jobs={}", resolve_threads(options.threads))},
                         work / "obj_dir", "compiling", failure, progress);
    auto [simulation, printed] = test_bench::run(work / "obj_dir/Vaccelerator", work.path(),
                                                 network, images, options, progress);
    simulation.latency_cycles = cycles_after(printed, "latency");
    simulation.interval_cycles = cycles_after(printed, "interval");
    return simulation;
  }

  [[nodiscard]] std::optional<Netlist> map(const fs::path& folder,
                                           const ProgressCallback& progress) const override {
    const TemporaryFolder work;
    copy_sources(folder, work);
    test_bench::run_tool({"yosys", "-q", "-q", "-o", "netlist.json", "map.ys"}, work.path(),
                         "mapping", fmt::format("Yosys cannot map '{}'", folder.string()),
                         progress);
    return verilog::read_netlist(work / "netlist.json");
  }
};

}  // namespace

void register_verilog(Registry& registry) {
  registry.emitters.add("verilog", std::make_shared<VerilogEmitter>());
}

}  // namespace bnnopt
