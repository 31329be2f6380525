#include "vendor.hpp"

#include <fmt/format.h>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/files.hpp"
#include "bnnopt/base/process.hpp"
#include "bnnopt/base/temporary_folder.hpp"
#include "vendor_reports.hpp"

namespace bnnopt::hls {

namespace {

namespace fs = std::filesystem;

// Not the one of build.tcl, whose results are the user's.
constexpr std::string_view work_folder = "vitis_by_bnnopt";

// It lacks only the script. Releases before 2023.2 have no vitis-run.
std::vector<std::string> vitis_command() {
  if (is_on_path("vitis-run")) return {"vitis-run", "--mode", "hls", "--tcl"};
  if (is_on_path("vitis_hls")) return {"vitis_hls", "-f"};
  return {};
}

std::string script_for(VendorFlow flow) {
  std::string script =
      fmt::format("set project {}\nsource project.tcl\ncsynth_design\n", work_folder);
  // The loops' bounds are registers, so only co-simulation can give a latency.
  if (flow >= VendorFlow::synthesis) {
    script += fmt::format("cosim_design -O\nexport_design -format ip_catalog -flow {}\n",
                          flow == VendorFlow::routing ? "impl" : "syn");
  }
  return script + "exit\n";
}

}  // namespace

VendorFlow installed_flow() {
  if (vitis_command().empty()) return VendorFlow::none;
  return is_on_path("vivado") ? VendorFlow::routing : VendorFlow::hls;
}

std::vector<VendorReport> run_vendor(const fs::path& folder, VendorFlow flow,
                                     const ProgressCallback& progress) {
  std::vector<std::string> command = vitis_command();
  if (command.empty()) throw Error("neither vitis-run nor vitis_hls is on the PATH; add one");
  const TemporaryFolder scripts;
  write_file(command.emplace_back(fs::absolute(scripts / "run.tcl")), script_for(flow));
  // A tool that stops early must not leave us the reports of an earlier design.
  const fs::path solution = folder / work_folder / "solution";
  std::error_code error;
  fs::remove_all(solution, error);
  if (error) throw Error(fmt::format("cannot remove '{}': {}", solution.string(), error.message()));

  const fs::path log = fs::absolute(folder / fmt::format("{}.log", work_folder));
  Process vitis(command, folder, log);
  while (!vitis.wait_for(std::chrono::milliseconds(250)))
    report(progress, {"running " + command.front(), 0, "see " + log.string()});
  // Ctrl-C ends the tool too, and that is no failure of its own.
  report(progress, {"running " + command.front(), 1, {}});
  if (const int status = vitis.wait(); status != 0) {
    throw Error(
        fmt::format("{} failed with status {}; see '{}'", command.front(), status, log.string()));
  }
  return read_reports(solution, flow);
}

}  // namespace bnnopt::hls
