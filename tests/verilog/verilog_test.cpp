#include "bnnopt/plugins/verilog.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>

#include "bnnopt/base/files.hpp"
#include "bnnopt/base/process.hpp"
#include "bnnopt/flow/deploy.hpp"
#include "bnnopt/flow/design.hpp"
#include "hardware/fixtures.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

using namespace bnnopt;
using namespace bnnopt::test;

namespace {

// The test bench itself adds the stalls, the images back to back and the reset in mid-image.
struct Verilog {
  Registry registry;
  ScratchFolder scratch;
  std::filesystem::path folder = scratch / "a project's $folder";

  Verilog() {
    if (!is_on_path("verilator") || !is_on_path("yosys")) {
      std::puts("Skipped: Verilator or Yosys is missing. Run ./bootstrap build.");
      std::exit(77);
    }
    register_verilog(registry);
  }

  [[nodiscard]] const Emitter& emitter() const { return *registry.emitters.get(); }

  void write(const Plan& plan) const {
    for (const auto& [name, text] : emitter().emit(plan, estimate(plan), {}))
      write_file(folder / name, text);
  }

  void edit(const char* name, std::string_view from, std::string_view to) const {
    write_file(folder / name, edited(read_file(folder / name), from, to));
  }

  void check_lint(const Plan& plan) const {
    write(plan);
    const int status = Process({"verilator", "--lint-only", "-Wall", "-y", "rtl", "accelerator.v"},
                               folder, scratch / "log")
                           .wait();
    INFO(read_file(scratch / "log").substr(0, 3000));
    REQUIRE(status == 0);
  }

  void check(const Plan& plan, const Images& images, const RunOptions& run) const {
    check_lint(plan);
    const Results expected = emulate(plan.network, images, run);
    REQUIRE(is_informative(expected));
    const Simulation simulation = emitter().simulate(folder, plan.network, images, run, {});
    CHECK(simulation.results.words == expected.words);

    Plan as_run = plan;
    as_run.samples = run.samples;
    const Estimate figures = estimate(as_run);
    CHECK(figures.latency_cycles == Approx(simulation.latency_cycles.value_or(0)).epsilon(0.02));
    CHECK(figures.interval_cycles == Approx(simulation.interval_cycles.value_or(0)).epsilon(0.02));
  }

  void check_random_graph(int seed) const {
    CAPTURE(seed);
    const RandomDesign design(seed);
    check(design.plan, design.images, design.run);
  }
};

}  // namespace

TEST_CASE_METHOD(Verilog, "every module equals the emulator, whatever the layers are called") {
  Model model = every_op();
  const std::array<std::string, 7> names{"wire",      "a/b.c", "a_b_c", "*/ \n`error \\",
                                         "[exit] $x", "层",    ""};
  for (std::size_t i = 0; i < names.size(); ++i) model.graph.nodes[1 + 2 * i].name = names[i];
  // Seven passes leave an engine of the last round unwanted.
  check(make_plan(quantized(model), {.max_dsp = 40, .engines = 2}),
        with_extremes(random_images(model.graph.input_shape(), 24)),
        {.samples = 13, .sampling = {0xFEDCBA98, 0xFFFFFFF0}, .dropout = 0.37, .threads = 2});
}

TEST_CASE_METHOD(Verilog, "verify times a network with exits, whose threshold can be set") {
  const Dataset data = stripes(24, 1, {8, 8, 1});
  GraphBuilder net(data.shape());
  NodeId value = GraphBuilder::input();
  for (int stage = 0; stage < 2; ++stage)
    value = net.max_pool(net.relu(net.conv(value, 3, Window::same(3))), 2);
  Model model = with_random_tensors(
      before_training(net.finish({net.dense(net.flatten(value), 4)}), {.dropout = 0.2, .exits = 3}),
      1);
  model.preprocessing = measure_channels(data);
  model.exit_policy.rule = ExitRule::alone;
  const ExportSummary exported = export_project(
      registry, model, data, folder,
      {.quantize = {.weight_bits = 7}, .plan = {.max_dsp = 10, .engines = 1, .samples = 9}});
  REQUIRE(std::ranges::max(exported.plan.mappings, {}, &Mapping::lut_lanes).lut_lanes > 0);
  const double threshold = dividing_threshold(
      exported.plan.network, preprocessed(data, model.preprocessing), {.samples = 9});

  const VerifySummary summary =
      verify_project(registry, folder, data, {.exit_threshold = threshold});
  CHECK(summary.mismatches == 0);
  CHECK(summary.exit_shares.at(0) == 0.5);
  CHECK(summary.latency_cycles.value_or(0) ==
        Approx(exported.estimate.latency_cycles).epsilon(0.02));
  CHECK(!summary.mapped);
}

TEST_CASE_METHOD(Verilog, "a residual network runs, unless its skip's FIFO is too shallow") {
  const Plan plan = make_plan(quantized(skip_model()), {.max_dsp = 8});
  const Images images = random_images(plan.network.input().shape, 8);
  check(plan, images, {.threads = 1});

  const Stream& skip = *std::ranges::max_element(plan.streams, {}, &Stream::depth);
  edit("rtl/accelerator.v", fmt::format(".DEPTH({})", skip.depth), ".DEPTH(2)");
  CHECK_REFUSED(emitter().simulate(folder, plan.network, images, {}, {}), "the stages deadlock");
}

TEST_CASE_METHOD(Verilog, "verify maps a design, and notices edits to its tables") {
  const Dataset data = stripes(6);
  const Resources estimated =
      export_project(registry, small_model(data), data, folder, {.plan = {.max_dsp = 4}})
          .estimate.resources;
  write_file(folder / "tables/exp_low.mem", read_file(folder / "tables/exp_high.mem"));
  const VerifySummary summary = verify_project(registry, folder, data, {.map = true});
  CHECK(summary.mismatches > 0);

  const Netlist netlist = summary.mapped.value_or(Netlist{});
  CHECK_THAT(netlist.tool, ContainsSubstring("Yosys"));
  CHECK(netlist.cells.at("DSP48E2") == estimated.dsp);
  CHECK(estimated.bram18 == netlist.resources.bram18);
  CHECK(estimated.lut == Approx(netlist.resources.lut).epsilon(0.25));
  CHECK(netlist.lut_levels >= 4);
  CHECK(netlist.lut_levels <= 8);
  CHECK(netlist.unregistered_multipliers == 0);

  std::filesystem::remove_all(folder / "tables");
  CHECK_REFUSED(verify_project(registry, folder, data), "export the project again");
}

TEST_CASE_METHOD(Verilog, "random graphs equal the emulator") { check_random_graph(GENERATE(14)); }

// This takes minutes. Run it with: test_verilog "[exhaustive]"
TEST_CASE_METHOD(Verilog, "all random graphs equal the emulator", "[.exhaustive]") {
  check_random_graph(GENERATE(range(0, static_cast<int>(random_model_seeds))));
}
