#include "bnnopt/hardware/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bnnopt/base/names.hpp"
#include "hardware/costs.hpp"
#include "hardware/timing.hpp"

namespace bnnopt {

namespace {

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

}  // namespace

Estimate estimate(const Plan& plan) {
  require_no_deadlock(plan);
  Estimate result{.latency_cycles = latency_of(plan), .resources = total_resources(plan)};
  // The engines come one after another, each with the same stages.
  std::size_t engine_row = 0;
  std::size_t first_engine_row = 0;
  int engine = Stage::shared;
  for (const Stage& stage : plan.stages) {
    if (stage.engine != engine) {
      engine = stage.engine;
      if (engine == 0) first_engine_row = result.stages.size();
      engine_row = first_engine_row;
    }
    StageCost cost = stage_cost(plan, stage);
    for (const int output : stage.outputs) cost.resources += fifo_cost(plan.streams[output]);
    if (engine > 0) {
      ++result.stages[engine_row].copies;
      result.stages[engine_row++].resources += cost.resources;
      continue;
    }
    if (engine == 0 || stage.kind == StageKind::mean) cost.busy_cycles *= plan.rounds();
    result.interval_cycles = std::max(result.interval_cycles, cost.busy_cycles);
    result.stages.push_back(
        {describe(plan, stage), 1, cost.busy_cycles, utilization(plan, stage), cost.resources});
  }
  return result;
}

}  // namespace bnnopt
