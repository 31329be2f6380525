// The files that a library parses as JSON, TOML or XML, and of which we pick some fields.

#include <array>

#include "bnnopt/base/files.hpp"
#include "bnnopt/flow/deploy.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "bnnopt/plugins/report.hpp"
#include "hardware_options.hpp"
#include "mutators.hpp"
#include "netlist.hpp"
#include "search_options.hpp"
#include "settings.hpp"
#include "use.hpp"
#include "vendor_reports.hpp"

namespace bnnopt::fuzz {

namespace {

void read_device(Input& input, const fs::path& folder) {
  put(folder / "device.toml", input.rest());
  const Device device = find_device(folder / "device.toml");
  require_usable([&] { static_cast<void>(PlanOptions{.device = device}.budget()); });
}

// A config file's values are parsed as those of the command line are.
void read_config(Input& input, const fs::path& folder) {
  put(folder / "config.toml", input.rest());
  ExploreOptions search;
  QuantizeOptions widths;
  Seed seed = 0;
  std::vector<double> means;
  const cli::OptionGroup others{
      "", {cli::option("seed", "", seed, ""), cli::list_option("input-mean", "", means, "")}};
  const std::vector<cli::Syntax> commands{
      {{"search"},
       {cli::method_options(search), cli::goal_options(search.goal),
        cli::space_options(search.space), cli::fixed_point_options(widths), others}},
      {{"export"}, {cli::fixed_point_options(widths)}}};
  cli::apply_settings(commands, {.command = "search", .config = folder / "config.toml"});
}

void read_manifest(Input& input, const fs::path& folder) {
  static const Model model = small_model();
  put(folder / "bnnopt.json", input.rest());
  save_model(model, folder / "model.bnn");
  static_cast<void>(load_project(folder));
}

void read_vendor_reports(Input& input, const fs::path& folder) {
  for (const char* name : {"syn/report/csynth.xml", "sim/report/accelerator_cosim.rpt",
                           "impl/report/verilog/export_impl.xml", "impl/top_power_routed.rpt"})
    put(folder / name, input.part());
  static_cast<void>(hls::read_reports(folder, VendorFlow::routing));
}

void read_netlist(Input& input, const fs::path& folder) {
  put(folder / "netlist.json", input.rest());
  static_cast<void>(verilog::read_netlist(folder / "netlist.json"));
}

void read_design(Input& input, const fs::path& folder) {
  put(folder / "design.json", input.rest());
  Registry registry;
  register_report(registry);
  static_cast<void>(write_project_report(registry, folder));
}

struct Kind {
  const char* seed;
  void (*read)(Input& input, const fs::path& folder);
};

constexpr std::array<Kind, 6> kinds{{{"device.toml", read_device},
                                     {"config.toml", read_config},
                                     {"manifest.json", read_manifest},
                                     {"vendor_reports.txt", read_vendor_reports},
                                     {"netlist.json", read_netlist},
                                     {"design.json", read_design}}};

Seeds seeds() {
  Seeds seeds;
  for (const Kind& kind : kinds)
    seeds.push_back(std::to_string(seeds.size()) +
                    read_file(fs::path(SAMPLES) / "seeds" / kind.seed));
  return seeds;
}

void read(Input input, const fs::path& folder) {
  kinds.at(input.choice(kinds.size())).read(input, folder);
}

}  // namespace

Harness fields_harness() { return {"fields", seeds, read, mutate_text}; }

}  // namespace bnnopt::fuzz
