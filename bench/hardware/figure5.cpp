// DAC'23's Figure 5, from our estimates: what dropout layers cost, and what samples cost with one
// engine and with one engine each. Only the number of weights matters, so the networks are
// untrained.
#include <fmt/format.h>

#include <algorithm>
#include <bnnopt/flow/design.hpp>
#include <bnnopt/hardware/estimate.hpp>
#include <bnnopt/hardware/formats.hpp>
#include <bnnopt/hardware/planner.hpp>
#include <bnnopt/ir/builder.hpp>
#include <bnnopt/networks/networks.hpp>
#include <bnnopt/passes/bayesianize.hpp>
#include <bnnopt/passes/fold.hpp>
#include <iostream>

using namespace bnnopt;

namespace {

struct Subject {
  std::string_view name;
  double width;
  // What each design of the first table must meet, with one sample.
  std::int64_t latency_cycles;
};
constexpr std::array<Subject, 3> subjects{
    {{"lenet5", 1, 20'000}, {"resnet18", 0.125, 40'000}, {"vgg11", 0.125, 40'000}}};

Model network_of(const Subject& subject) {
  return initialize(before_training(make_network(subject.name), {.scale = subject.width}), 0);
}

// In the papers' format.
fixed::Network with_dropout(const Model& model, int layers) {
  const Model folded = fold_batch_norm(bayesianize(model, {.bayes_layers = layers}));
  const Graph& graph = folded.graph;
  return quantize(folded,
                  choose_formats(graph, std::vector<double>(graph.size()), {.integer_bits = 6}));
}

void print_resources(const Subject& subject) {
  const Model model = network_of(subject);
  for (int layers = 0; layers <= std::min(count_dropout_sites(model.graph), 7); ++layers) {
    const Plan plan = make_plan(with_dropout(model, layers),
                                {.max_latency_cycles = subject.latency_cycles, .samples = 1});
    const auto [dsp, lut, ff, bram18] = estimate(plan).resources;
    fmt::print("| {} | {} | {} | {} | {} | {} |\n", subject.name, layers, dsp, lut, ff, bram18);
  }
}

// Spatial mapping repeats the engine of the temporal design, as in the paper.
void print_latencies(const Subject& subject, int layers) {
  const Plan one = make_plan(with_dropout(network_of(subject), layers),
                             {.max_latency_cycles = subject.latency_cycles, .samples = 1});
  for (const bool is_spatial : {false, true}) {
    fmt::print("| {} | {} | {} |", subject.name, layers, is_spatial ? "spatial" : "temporal");
    Estimate last;
    for (const int samples : {1, 2, 4, 6, 8, 10}) {
      last = estimate(with_engines(one, is_spatial ? samples : 1, samples));
      fmt::print(" {} |", last.latency_cycles);
    }
    fmt::print(" {} |\n", last.resources.dsp);
  }
}

}  // namespace

int main() try {
  fmt::print("| Network | Dropout layers | DSP | LUT | FF | BRAM18 |\n|---|--:|--:|--:|--:|--:|\n");
  std::ranges::for_each(subjects, print_resources);
  fmt::print(
      "\n| Network | Dropout layers | Mapping | S = 1 | 2 | 4 | 6 | 8 | 10 | DSP at 10 |\n"
      "|---|--:|---|--:|--:|--:|--:|--:|--:|--:|\n");
  for (const Subject& subject : subjects) {
    for (const int layers : {1, 3}) print_latencies(subject, layers);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
