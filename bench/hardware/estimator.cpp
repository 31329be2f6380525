// Holds the estimator against Verilator and Yosys on seeded random designs, as Markdown. Exits
// with 1 if an error is beyond its limit.
#include <fmt/format.h>

#include <algorithm>
#include <bnnopt/base/files.hpp>
#include <bnnopt/base/temporary_folder.hpp>
#include <bnnopt/flow/design.hpp>
#include <bnnopt/hardware/emitter.hpp>
#include <bnnopt/hardware/formats.hpp>
#include <bnnopt/hardware/planner.hpp>
#include <bnnopt/ir/builder.hpp>
#include <bnnopt/passes/fold.hpp>
#include <bnnopt/passes/prune.hpp>
#include <bnnopt/plugin/loader.hpp>
#include <cmath>
#include <cstdio>
#include <iostream>

using namespace bnnopt;

namespace {

class RandomDesign {
 public:
  explicit RandomDesign(Seed seed) : seed_(seed), random_(derive_seed(seed, "design")) {}

  Model model() {
    const int side = one_of({12, 16, 28, 32});
    GraphBuilder net({side, side, one_of({1, 3})});
    NodeId value = GraphBuilder::input();
    for (int block = 0, filters = one_of({4, 6, 8, 12}); block < 2; ++block, filters *= 2) {
      const Window window = one_in(2) && net.shape(value).width > 12 ? Window::valid(one_of({3, 5}))
                                                                     : Window::same(3);
      value = net.activation(net.conv(value, filters, window),
                             {one_in(8) ? Function::tanh : Function::relu});
      if (one_in(4)) value = net.relu(net.add(value, net.conv(value, filters, Window::same(3))));
      value = net.pool(value, {one_in(4) ? Reduction::average : Reduction::max,
                               one_in(4) ? Window::same(3, 2) : Window::valid(2, 2)});
    }
    value = one_in(3) ? net.global_average_pool(value) : net.flatten(value);
    if (one_in(2)) value = net.relu(net.dense(value, one_of({16, 32})));
    const Design design{.bayes_layers = one_of({1, 1, 2}), .exits = one_of({1, 1, 1, 2})};
    const Graph graph = net.finish({net.dense(value, one_of({2, 10, 10}))}).graph;
    Model result = initialize(before_training({graph}, design), seed_);
    for (Node& node : result.graph.nodes) {
      if (node.bias() == nullptr) continue;
      for (float& bias : node.bias()->values()) bias = static_cast<float>(random_.normal() / 10);
    }
    result.trained = true;
    return fold_batch_norm(prune(std::move(result), {one_of({0.0, 0.5, 0.8}), Pruning::uniform}));
  }

  Plan plan(const Model& model, const Images& images) {
    const QuantizeOptions widths{one_of({6, 8, 16, 16}), one_of({8, 12, 16, 16})};
    const auto formats = choose_formats(model.graph, measure_ranges(model.graph, images), widths);
    return make_plan(quantize(model, formats), {.max_dsp = one_of({24, 40, 80}),
                                                .max_lut = one_of({14'000, 20'000}),
                                                .max_bram18 = one_of({60, 300}),
                                                .samples = one_of({4, 10, 10, 20})});
  }

 private:
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[random_.below(static_cast<int>(choices.size()))];
  }
  bool one_in(int count) { return random_.below(count) == 0; }

  Seed seed_;
  Random random_;
};

class Table {
 public:
  Table() {
    fmt::print(
        "| Seed | Engines | Exits | Latency | Interval | DSP | BRAM18 | LUT | FF | LUT levels |\n"
        "|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  }

  void add(const Emitter& emitter, Seed seed, const std::filesystem::path& folder) {
    RandomDesign design(seed);
    const Model model = design.model();
    Images images = calibration_images(model, {});
    images.count = 8;
    const Plan plan = design.plan(model, images);
    const Estimate ours = estimate(plan);
    for (const auto& [name, text] : emitter.emit(plan, ours, {})) write_file(folder / name, text);
    const RunOptions run{.samples = plan.samples};
    const Simulation simulation = emitter.simulate(folder, plan.network, images, run, {});
    const Netlist netlist = emitter.map(folder, {}).value_or(Netlist{});
    if (simulation.results != emulate(plan.network, images, run))
      throw Error(fmt::format("design {} differs from the emulator", seed));
    if (netlist.unregistered_multipliers > 0 || netlist.lut_levels > 8)
      throw Error(fmt::format("design {} has too much logic between registers", seed));

    const std::array<std::pair<std::int64_t, std::int64_t>, 6> pairs{
        {{ours.latency_cycles, simulation.latency_cycles.value_or(0)},
         {ours.interval_cycles, simulation.interval_cycles.value_or(0)},
         {ours.resources.dsp, netlist.resources.dsp},
         {ours.resources.bram18, netlist.resources.bram18},
         {ours.resources.lut, netlist.resources.lut},
         {ours.resources.ff, netlist.resources.ff}}};
    fmt::print("| {} | {} | {} |", seed, plan.engines, plan.network.exits());
    for (std::size_t column = 0; const auto& [estimated, measured] : pairs) {
      const double error =
          100.0 * static_cast<double>(estimated - measured) / static_cast<double>(measured);
      errors_.at(column++).push_back(std::abs(error));
      fmt::print(" {} ({:+.1f}%) |", measured, error);
    }
    fmt::print(" {} |\n", netlist.lut_levels);
    std::fflush(stdout);
  }

  void print_summary() {
    for (std::vector<double>& errors : errors_) std::ranges::sort(errors);
    for (const auto& [name, share] : {std::pair("Median error", 0.5), {"Worst error", 1.0}}) {
      fmt::print("| {} | | |", name);
      for (const std::vector<double>& errors : errors_)
        fmt::print(" {:.1f}% |",
                   errors[std::lround(share * (static_cast<double>(errors.size()) - 1))]);
      fmt::print(" |\n");
    }
  }

  [[nodiscard]] bool is_within_limits() const {
    constexpr std::array percent{2, 2, 5, 15, 25};
    return std::ranges::equal(
        std::span(errors_).first(percent.size()), percent,
        [](const auto& errors, int most) { return std::ranges::max(errors) <= most; });
  }

 private:
  std::array<std::vector<double>, 6> errors_;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3 || argc > 4 || std::stoi(argv[2]) < 1)
    throw Error("usage: bench_estimator FIRST_SEED COUNT [FOLDER_FOR_THE_PROJECTS]");
  Registry registry;
  load_plugins(registry);
  const TemporaryFolder scratch;
  const std::filesystem::path folder = argc > 3 ? argv[3] : scratch.path();
  Table table;
  for (int index = 0; index < std::stoi(argv[2]); ++index) {
    const Seed seed = std::stoi(argv[1]) + index;
    table.add(*registry.emitters.get("verilog"), seed, folder / std::to_string(seed));
  }
  table.print_summary();
  return table.is_within_limits() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
