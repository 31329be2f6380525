// The figures of docs/verilog.md: lenet5 in RTL simulation at S = 10, and mapped. Exits with 1 on
// any miss.
#include <fmt/format.h>

#include <bnnopt/base/temporary_folder.hpp>
#include <bnnopt/flow/deploy.hpp>
#include <bnnopt/flow/load.hpp>
#include <bnnopt/ir/model_file.hpp>
#include <bnnopt/plugin/loader.hpp>
#include <cstdio>
#include <iostream>

using namespace bnnopt;

namespace {

struct Target {
  std::string_view name;
  std::int64_t dsp;
  std::int64_t lut;
  std::int64_t cycles;
};

constexpr double least_accuracy = 0.9907;
constexpr std::array<Target, 2> targets{
    {{"tenth", 552, 66'336, 2'100}, {"small", 40, 20'000, 10'500}}};

bool measure(const Registry& registry, const Target& target, const Model& model, const Data& data) {
  const TemporaryFolder folder;
  const ExportSummary exported = export_project(
      registry, model, data.train, folder.path(),
      {.emitter = "verilog", .plan = {.max_dsp = target.dsp, .max_lut = target.lut}});
  const VerifySummary summary =
      verify_project(registry, folder.path(), data.test, {.images = data.test.size(), .map = true});
  const Netlist netlist = summary.mapped.value_or(Netlist{});
  const auto [dsp, lut, ff, bram18] = netlist.resources;
  const Estimate& ours = exported.estimate;
  const bool is_met = summary.mismatches == 0 && summary.accuracy >= least_accuracy &&
                      summary.latency_cycles <= target.cycles && dsp <= target.dsp &&
                      lut <= target.lut && netlist.lut_levels <= 8 &&
                      netlist.unregistered_multipliers == 0;
  fmt::print(
      "| {} | {:.2f} | {} ({}) | {} ({}) | {} | {} ({}) | {} ({}) | {} ({}) | {} ({}) | {} | {} of "
      "{} "
      "| {} |\n",
      target.name, 100 * summary.accuracy, summary.latency_cycles.value_or(0), ours.latency_cycles,
      summary.interval_cycles.value_or(0), ours.interval_cycles, exported.plan.engines, dsp,
      ours.resources.dsp, lut, ours.resources.lut, ff, ours.resources.ff, bram18,
      ours.resources.bram18, netlist.lut_levels, summary.mismatches, summary.images,
      is_met ? "met" : "MISSED");
  std::fflush(stdout);
  return is_met;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw Error("usage: bench_simulated LENET5.bnn MNIST");
  Registry registry;
  load_plugins(registry);
  const Model model = load_model(argv[1]);
  const Data data = load_data(registry, argv[2]);
  fmt::print(
      "| Budget | Accuracy % | Latency (estimated) | Interval | Engines | DSP | LUT | FF | BRAM18 "
      "| "
      "LUT levels | Images that differ | Target "
      "|\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|---|\n");
  bool all_met = true;
  for (const Target& target : targets) all_met &= measure(registry, target, model, data);
  return all_met ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
