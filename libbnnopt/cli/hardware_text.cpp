#include "hardware_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "exit_text.hpp"
#include "text.hpp"

namespace bnnopt::cli {

namespace {

Row with_resources(Row row, const std::optional<Resources>& resources) {
  for (const ResourceKind& kind : resource_kinds)
    row.push_back(resources ? grouped(*resources.*kind.amount) : "");
  return row;
}

// The widths of a layer's weights and of its results.
std::string bits_of(const Plan& plan, const Stage& stage) {
  if (stage.kind != StageKind::layer) return "";
  const fixed::Layer& layer = plan.network.layers[stage.layer];
  const auto* linear = layer.as<fixed::Linear>();
  return linear == nullptr ? fmt::to_string(layer.type.bits)
                           : fmt::format("{}, {}", linear->weight_type.bits, layer.type.bits);
}

std::string stage_table(const Plan& plan, const Estimate& estimate) {
  std::vector<Row> rows{{"stage", "bits", "copies", "busy cycles", "DSP", "LUT", "FF", "BRAM18"}};
  for (const StageEstimate& stage : estimate.stages) {
    rows.push_back(with_resources({stage.name, bits_of(plan, plan.stages[stage.stage]),
                                   grouped(stage.copies), grouped(stage.busy_cycles)},
                                  stage.resources));
  }
  rows.emplace_back();
  rows.push_back(with_resources({"total", "", "", ""}, estimate.resources));
  rows.push_back(with_resources({"budget", "", "", ""}, plan.budget));
  rows.push_back(with_resources({plan.device.name + " has", "", "", ""}, plan.device.resources));
  return titled_table("<>>>>>>>", rows);
}

std::string comparison_table(const Comparison& comparison) {
  const auto row_of = [](const char* name, const Quality& quality) -> Row {
    return {name, percent(quality.accuracy), percent(quality.ece),
            fmt::format("{:.4f}", quality.ape)};
  };
  return titled_table("<>>>", {{"", "accuracy", "ECE", "aPE"},
                               row_of("float", comparison.floating),
                               row_of("fixed point, emulated", comparison.fixed)});
}

std::string vendor_table(const ExportSummary& summary) {
  const auto row_of = [](const VendorReport& report) {
    const auto decimal = [](std::optional<double> value) {
      return value ? fmt::format("{:.2f}", *value) : "";
    };
    return with_resources(
        {report.step, report.latency_cycles ? grouped(*report.latency_cycles) : "",
         decimal(report.clock_ns), decimal(report.power_watts)},
        report.resources);
  };
  const Estimate& ours = summary.estimate;
  std::vector<Row> rows{
      {"source", "cycles", "period ns", "W", "DSP", "LUT", "FF", "BRAM18"},
      row_of({"bnnopt's estimate", ours.resources, ours.latency_cycles, {}, ours.power_watts})};
  for (const VendorReport& report : summary.vendor) rows.push_back(row_of(report));
  return titled_table("<>>>>>>>", rows);
}

std::string netlist_text(const Netlist& netlist) {
  std::vector<std::string> cells;
  cells.reserve(netlist.cells.size());
  for (const auto& [type, count] : netlist.cells)
    cells.push_back(fmt::format("{} {}", grouped(count), type));
  return fmt::format(
      "\nMapped by {}, and neither placed nor routed:\n{}Cells: {}.\n", netlist.tool,
      titled_table(">>>>>", {{"LUTs on the longest path", "DSP", "LUT", "FF", "BRAM18"},
                             with_resources({grouped(netlist.lut_levels)}, netlist.resources)}),
      fmt::join(cells, ", "));
}

}  // namespace

std::string export_text(const ExportSummary& summary, const std::filesystem::path& out) {
  const auto& [plan, estimate, widths, vendor, vendor_failure] = summary;
  std::string text;
  if (widths) {
    text = fmt::format(
        "Chose the widths in {} on {}, to within {:g} points of accuracy, {:g} of ECE and {:g} "
        "nats of aPE:\n{}\n",
        counted(widths->trials, "trial"), counted(widths->validation.images, "validation image"),
        100 * widths->margins.accuracy, 100 * widths->margins.ece, widths->margins.ape,
        comparison_table(widths->validation));
  }
  text += fmt::format(
      "Estimated by bnnopt, not by a vendor tool (bits are those of weights, results):\n{}\n"
      "Estimated latency: {} cycles, or {:.1f} us at {:.1f} MHz, for {} on {}.\n"
      "Busiest stage: {}, for {} cycles per image. Back to back, an image takes {}.\n"
      "First-order power: {:.1f} W, or {:.0f} uJ per image.\n",
      stage_table(plan, estimate), grouped(estimate.latency_cycles), estimate.latency_microseconds,
      1000 / plan.device.clock_ns, counted(plan.samples, "sample"), counted(plan.engines, "engine"),
      estimate.bottleneck().name, grouped(estimate.bottleneck().busy_cycles),
      grouped(estimate.interval_cycles), estimate.power_watts, estimate.energy_microjoules);
  if (!vendor.empty())
    text += fmt::format("\nFrom the vendor's tools:\n{}\n", vendor_table(summary));
  if (!vendor_failure.empty()) text += fmt::format("No vendor figures: {}.\n", vendor_failure);
  return text + fmt::format("Wrote {}.\n", out.string());
}

std::string verify_text(const VerifySummary& summary, const std::optional<Comparison>& comparison) {
  std::vector<Row> rows{{"images", grouped(summary.images), "simulated"},
                        {"mismatches", grouped(summary.mismatches), "images with any bit wrong"},
                        {"accuracy", percent(summary.accuracy), "of the simulated project"}};
  if (summary.latency_cycles)
    rows.push_back({"latency", grouped(*summary.latency_cycles), "cycles, simulated"});
  if (summary.interval_cycles) {
    rows.push_back(
        {"interval", grouped(*summary.interval_cycles), "cycles between images, simulated"});
  }
  for (const auto& [layer, saturated, values] : summary.saturation) {
    rows.push_back({"saturated", grouped(saturated),
                    fmt::format("of {} values in {}", grouped(values), layer)});
  }
  std::string text = table("<><", rows) + exit_shares_text(summary.exit_shares);
  if (summary.mapped) text += netlist_text(*summary.mapped);
  if (comparison) {
    text += fmt::format("\nOn all {}:\n{}", counted(comparison->images, "test image"),
                        comparison_table(*comparison));
  }
  return fmt::format("{}\nThe project {} the integer emulator.\n", text,
                     summary.mismatches == 0 ? "gives the same bits as" : "DIFFERS from");
}

}  // namespace bnnopt::cli
