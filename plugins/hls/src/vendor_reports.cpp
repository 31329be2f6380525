#include "vendor_reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/property_tree/xml_parser.hpp>
#include <sstream>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/files.hpp"

namespace bnnopt::hls {

namespace {

namespace fs = std::filesystem;
using Xml = boost::property_tree::ptree;

// Where a report has its figures, below its root.
struct XmlFormat {
  std::string resources;
  std::string bram18;
  std::string clock_ns;
};

VendorReport read_xml(std::string step, const fs::path& path, const XmlFormat& format) {
  std::istringstream text(read_file(path));
  try {
    Xml xml;
    boost::property_tree::read_xml(text, xml);
    const Xml& root = xml.get_child("profile");
    const Xml& used = root.get_child(format.resources);
    const auto count = [&](const std::string& name) { return used.get<std::int64_t>(name); };
    VendorReport report{std::move(step),
                        Resources{count(used.count("DSP48E") > 0 ? "DSP48E" : "DSP"), count("LUT"),
                                  count("FF"), count(format.bram18)}};
    if (const auto period = root.get_optional<double>(format.clock_ns)) report.clock_ns = *period;
    return report;
  } catch (const boost::property_tree::ptree_error& error) {
    throw Error(fmt::format("'{}' is not in the format that bnnopt knows ({}); read it yourself",
                            path.string(), error.what()));
  }
}

// The cells that follow `label` in a table that is drawn with bars.
std::istringstream cells_after(const std::string& report, std::string_view label) {
  const std::size_t start = report.find(label);
  if (start == std::string::npos) return {};
  std::string cells = report.substr(start + label.size(), report.find('\n', start) - start);
  std::ranges::replace(cells, '|', ' ');
  return std::istringstream(cells);
}

VendorReport read_cosimulation(const fs::path& path) {
  std::string status;
  std::int64_t least = 0;
  // The first image has no other ahead of it, as in our estimate.
  if (!(cells_after(read_file(path), " Verilog|") >> status >> least) || status != "Pass")
    throw Error(fmt::format("'{}' shows no co-simulation that passed; see why", path.string()));
  return {.step = "co-simulation", .latency_cycles = least};
}

// Its name and its folder vary with the release.
std::optional<double> read_power(const fs::path& folder) {
  for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
    double watts = 0;
    if (path.string().ends_with("_power_routed.rpt") &&
        cells_after(read_file(path), "Total On-Chip Power (W)") >> watts)
      return watts;
  }
  return {};
}

}  // namespace

std::vector<VendorReport> read_reports(const fs::path& solution, VendorFlow flow) {
  std::vector<VendorReport> reports{
      read_xml("C synthesis", solution / "syn/report/csynth.xml",
               {"AreaEstimates.Resources", "BRAM_18K",
                "PerformanceEstimates.SummaryOfTimingAnalysis.EstimatedClockPeriod"})};
  if (flow == VendorFlow::hls) return reports;
  reports.push_back(read_cosimulation(solution / "sim/report/accelerator_cosim.rpt"));
  const XmlFormat vivado{"AreaReport.Resources", "BRAM", "TimingReport.AchievedClockPeriod"};
  const fs::path folder = solution / "impl/report/verilog";
  if (flow == VendorFlow::synthesis) {
    reports.push_back(read_xml("logic synthesis", folder / "export_syn.xml", vivado));
  } else {
    reports.push_back(read_xml("place and route", folder / "export_impl.xml", vivado));
    reports.back().power_watts = read_power(solution / "impl");
  }
  return reports;
}

}  // namespace bnnopt::hls
