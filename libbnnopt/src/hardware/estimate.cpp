#include "bnnopt/hardware/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bnnopt/base/names.hpp"
#include "hardware/costs.hpp"
#include "hardware/timing.hpp"

namespace bnnopt {

namespace {

// Assumed picojoules per cycle: round figures for a 20 nm device, with their wires. The clock
// reaches the flip-flops in every cycle, and the rest switches only while its stage is at work.
constexpr double flip_flop_pj = 0.02;
constexpr double lut_pj = 0.05;
constexpr double dsp_pj = 6;
constexpr double bram18_pj = 10;

double microjoules(const Resources& resources, std::int64_t busy_cycles, std::int64_t cycles) {
  const auto times = [](std::int64_t count, double each) {
    return static_cast<double>(count) * each;
  };
  const double working = times(resources.lut, lut_pj) + times(resources.dsp, dsp_pj) +
                         times(resources.bram18, bram18_pj);
  return (times(busy_cycles, working) + times(cycles, times(resources.ff, flip_flop_pj))) / 1e6;
}

std::string describe(const Plan& plan, const Stage& stage) {
  const std::string& layer = plan.network.layers[stage.layer].name;
  if (stage.kind == StageKind::layer) return layer;
  if (stage.kind == StageKind::mean) return "mean";
  return fmt::format("{} {}", layer, name_of(stage.kind));
}

double utilization(const Plan& plan, const Stage& stage) {
  const auto* linear = plan.network.layers[stage.layer].as<fixed::Linear>();
  if (stage.kind != StageKind::layer || linear == nullptr) return 0;
  double weights = 0;
  for (const auto& filter : linear->filters) weights += static_cast<double>(filter.size());
  const Mapping& mapping = plan.mappings[stage.layer];
  return weights / mapping.steps() / static_cast<double>(mapping.lanes.size());
}

std::vector<StageEstimate> stages_of(const Plan& plan, const Timeline& timeline) {
  std::vector<StageEstimate> rows;
  // The engines come one after another, each with the same stages.
  std::size_t engine_row = 0;
  std::size_t first_engine_row = 0;
  int engine = Stage::shared;
  for (int id = 0; id < std::ssize(plan.stages); ++id) {
    const Stage& stage = plan.stages[id];
    if (stage.engine != engine) {
      engine = stage.engine;
      if (engine == 0) first_engine_row = rows.size();
      engine_row = first_engine_row;
    }
    const StageCost cost = stage_cost(plan, stage);
    if (engine <= 0) {
      rows.push_back({.name = describe(plan, stage),
                      .stage = id,
                      .copies = 0,
                      .busy_cycles = cost.busy_cycles * plan.frames_of(stage) + cost.closing_cycles,
                      .first_cycle = timeline.stages[id].first,
                      .last_cycle = timeline.stages[id].last,
                      .utilization = utilization(plan, stage)});
    }
    StageEstimate& row = engine <= 0 ? rows.back() : rows[engine_row++];
    ++row.copies;
    row.indexing += cost.indexing;
    row.resources += cost.resources;
    for (const int output : stage.outputs) row.resources += fifo_cost(plan.streams[output]);
  }
  return rows;
}

}  // namespace

const StageEstimate& Estimate::bottleneck() const {
  return *std::ranges::max_element(stages, {}, &StageEstimate::busy_cycles);
}

Estimate estimate(const Plan& plan) {
  require_no_deadlock(plan);
  const Timeline timeline = timeline_of(plan);
  Estimate result{
      .latency_cycles = timeline.latency,
      .latency_microseconds = static_cast<double>(timeline.latency) * plan.device.clock_ns / 1000,
      .interval_cycles = interval_of(plan),
      .resources = total_resources(plan),
      .stages = stages_of(plan, timeline)};
  result.energy_microjoules = plan.device.static_watts * result.latency_microseconds;
  for (StageEstimate& stage : result.stages) {
    stage.energy_microjoules = microjoules(stage.resources, stage.busy_cycles, timeline.latency);
    result.energy_microjoules += stage.energy_microjoules;
  }
  result.power_watts = result.energy_microjoules / result.latency_microseconds;
  return result;
}

}  // namespace bnnopt
