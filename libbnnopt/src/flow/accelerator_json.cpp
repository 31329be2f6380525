#include <algorithm>
#include <nlohmann/json.hpp>

#include "bnnopt/flow/deploy.hpp"

namespace bnnopt {

namespace {

using Json = nlohmann::ordered_json;

Json with(Json json, const Resources& resources) {
  for (const ResourceKind& kind : resource_kinds) json[kind.key] = resources.*kind.amount;
  return json;
}

Json json_of(const Quality& quality) {
  return {{"accuracy", quality.accuracy}, {"ece", quality.ece}, {"ape", quality.ape}};
}

Json json_of(const Comparison& comparison) {
  return {{"images", comparison.images},
          {"float", json_of(comparison.floating)},
          {"fixed", json_of(comparison.fixed)},
          {"lost", comparison.lost},
          {"gained", comparison.gained}};
}

Json json_of(const Plan& plan, const StageEstimate& row) {
  const Stage& stage = plan.stages[row.stage];
  Json json = with({{"name", row.name},
                    {"kind", name_of(stage.kind)},
                    {"per_pass", stage.engine != Stage::shared},
                    {"copies", row.copies},
                    {"busy_cycles", row.busy_cycles},
                    {"first_cycle", row.first_cycle},
                    {"last_cycle", row.last_cycle},
                    {"energy_microjoules", row.energy_microjoules}},
                   row.resources);
  if (stage.outputs.empty()) return json;
  const auto depth_of = [&](int stream) { return plan.streams[stream].depth; };
  const Stream& output = plan.streams[std::ranges::max(stage.outputs, {}, depth_of)];
  const fixed::Layer& layer = plan.network.layers[stage.layer];
  json.update({{"shape", to_string(layer.shape)},
               {"type", to_string(output.type)},
               {"values_per_word", output.pack},
               {"fifo_depth", output.depth}});
  const auto* linear = layer.as<fixed::Linear>();
  if (stage.kind != StageKind::layer || linear == nullptr) return json;
  const Mapping& mapping = plan.mappings[stage.layer];
  json.update({{"weight_type", to_string(linear->weight_type)},
               {"weight_bits", linear->weight_type.bits},
               {"multipliers", mapping.lanes.size()},
               {"lut_multipliers", mapping.lut_lanes},
               {"utilization", row.utilization},
               {"indexing", with({}, row.indexing)}});
  return json;
}

Json json_of(const WidthSummary& widths) {
  return {{"layer_weight_bits", widths.quantize.layer_weight_bits},
          {"layer_activation_bits", widths.quantize.layer_activation_bits},
          {"margins", json_of(widths.margins)},
          {"trials", widths.trials},
          {"validation", json_of(widths.validation)}};
}

Json json_of(const VendorReport& report) {
  Json json{{"source", "vendor"}, {"step", report.step}};
  if (report.resources) json = with(json, *report.resources);
  if (report.latency_cycles) json["latency_cycles"] = *report.latency_cycles;
  if (report.clock_ns) json["clock_ns"] = *report.clock_ns;
  if (report.power_watts) json["power_watts"] = *report.power_watts;
  return json;
}

// Names need not be UTF-8.
std::string text_of(const Json& json) {
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string comparison_json(const Comparison& comparison) { return text_of(json_of(comparison)); }

std::string accelerator_json(const ExportSummary& summary) {
  const Plan& plan = summary.plan;
  const Estimate& estimate = summary.estimate;
  Json json = with({{"source", "estimated"},
                    {"part", plan.device.part},
                    {"clock_ns", plan.device.clock_ns},
                    {"samples", plan.samples},
                    {"engines", plan.engines},
                    {"exits", plan.network.exits()},
                    {"exit_threshold", plan.network.exit_policy.threshold},
                    {"exit_rule", name_of(plan.network.exit_policy.rule)},
                    {"latency_cycles", estimate.latency_cycles},
                    {"latency_microseconds", estimate.latency_microseconds},
                    {"interval_cycles", estimate.interval_cycles},
                    {"bottleneck", estimate.bottleneck().name},
                    {"power_watts", estimate.power_watts},
                    {"energy_microjoules", estimate.energy_microjoules}},
                   estimate.resources);
  json["device"] = with({{"name", plan.device.name}, {"static_watts", plan.device.static_watts}},
                        plan.device.resources);
  json["budget"] = with({}, plan.budget);
  for (const StageEstimate& stage : estimate.stages) json["stages"].push_back(json_of(plan, stage));
  if (summary.widths) json["widths"] = json_of(*summary.widths);
  for (const VendorReport& report : summary.vendor) json["vendor"].push_back(json_of(report));
  if (!summary.vendor_failure.empty()) json["vendor_failure"] = summary.vendor_failure;
  return text_of(json);
}

}  // namespace bnnopt
