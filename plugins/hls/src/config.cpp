#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "bnnopt/base/mask.hpp"
#include "bnnopt/base/overloaded.hpp"
#include "bnnopt/hardware/head.hpp"
#include "bnnopt/hardware/taps.hpp"
#include "printers.hpp"

namespace bnnopt::hls {

namespace {

// Prints one struct of config.h, and the definitions of its tables in weights.h.
class StructPrinter {
 public:
  StructPrinter(std::string name, std::string_view comment, ProjectFiles& files)
      : name_(std::move(name)), config_(files["config.h"]), weights_(files["weights.h"]) {
    config_ += fmt::format("\n// {}\nstruct {} : design {{\n", comment, name_);
  }

  void finish() { config_ += "};\n"; }

  void alias(std::string_view name, std::string_view type) {
    config_ += fmt::format("  typedef {} {};\n", type, name);
  }
  void flag(std::string_view name, bool value) {
    config_ += fmt::format("  static constexpr bool {} = {};\n", name, value);
  }
  void numbers(std::initializer_list<std::pair<std::string_view, std::int64_t>> entries) {
    std::vector<std::string> parts;
    for (const auto& [name, value] : entries) parts.push_back(fmt::format("{} = {}", name, value));
    config_ += fmt::format("  static constexpr int {};\n", fmt::join(parts, ", "));
  }

  // A table with rows of `columns` entries or, for 0, with one dimension.
  void table(std::string_view type, std::string_view name, const auto& entries,
             std::size_t columns = 0) {
    const std::string dims = columns == 0
                                 ? fmt::format("[{}]", entries.size())
                                 : fmt::format("[{}][{}]", entries.size() / columns, columns);
    config_ += fmt::format("  static const {} {}{};\n", type, name, dims);
    weights_ += fmt::format("\nconst {} {}::{}{} = {{\n", type, name_, name, dims);
    const std::size_t per_line = columns == 0 ? 12 : columns;
    for (std::size_t first = 0; first < entries.size(); first += per_line) {
      const auto line =
          std::span(entries).subspan(first, std::min(per_line, entries.size() - first));
      weights_ += columns == 0 ? fmt::format("    {},\n", fmt::join(line, ", "))
                               : fmt::format("    {{{}}},\n", fmt::join(line, ", "));
    }
    weights_ += "};\n";
  }

 private:
  std::string name_;
  std::string& config_;
  std::string& weights_;
};

// One layer of a plan.
struct Site {
  const fixed::Layer& layer;
  const Mapping& mapping;
  const fixed::Layer& input;
  int input_pack;
};

void print_window(StructPrinter& out, const Site& site) {
  const auto& [y, x] = *site.layer.window();
  const Shape from = site.input.shape;
  out.numbers({{"input_height", from.height}, {"input_width", from.width}});
  out.numbers({{"input_channels", from.channels}, {"input_pack", site.input_pack}});
  out.numbers(
      {{"output_height", site.layer.shape.height}, {"output_width", site.layer.shape.width}});
  out.numbers({{"window_height", y.size}, {"window_width", x.size}});
  if (site.mapping.is_tiled) return;
  out.numbers({{"stride_y", y.stride}, {"stride_x", x.stride}});
  out.numbers({{"dilation_y", y.dilation}, {"dilation_x", x.dilation}});
  out.numbers({{"pad_top", y.pad_before}, {"pad_left", x.pad_before}});
  out.numbers({{"buffer_words", site.mapping.buffer_words}});
  out.flag("buffer_in_block_ram", site.mapping.buffer_in_block_ram);
}

void print_linear(StructPrinter& out, const Site& site, const fixed::Linear& op,
                  const std::vector<std::uint64_t>& taps) {
  const Mapping& mapping = site.mapping;
  const FixedType& input = site.input.type;
  out.alias("input_code_t", fmt::format("ap_{}int<{}>", input.is_signed ? "" : "u", input.bits));
  out.alias("weight_t", cpp_type(op.weight_type, false));
  out.alias("sum_t", cpp_type(op.accumulator, false));
  print_window(out, site);
  out.numbers({{"output_channels", site.layer.shape.channels}});
  const std::int64_t lanes = std::ssize(mapping.lanes);
  out.numbers({{"lanes", lanes}, {"dsp_lanes", lanes - mapping.lut_lanes}});
  out.numbers({{"banks", mapping.banks}, {"steps", mapping.steps()}});

  std::vector<int> groups;
  std::vector<int> banks;
  for (const Lane& lane : mapping.lanes) {
    groups.push_back(lane.group);
    banks.push_back(lane.bank);
  }
  out.table("unsigned char", "group_of", groups);
  out.table("unsigned char", "bank_of", banks);

  std::vector<int> ends_word;
  for (const int steps : mapping.word_steps) {
    ends_word.resize(ends_word.size() + steps);
    ends_word.back() = 1;
  }
  out.table("bool", "ends_word", ends_word);

  const TapLayout layout = tap_layout(op, mapping, site.input_pack);
  out.numbers({{"offset_bits", layout.offset_bits}, {"slot_bits", layout.slot_bits}});
  out.numbers({{"row_bits", layout.row_bits}, {"column_bits", layout.column_bits}});
  out.flag("taps_in_block_ram", mapping.taps_in_block_ram);
  out.table(layout.bits() > 32 ? "unsigned long long" : "unsigned", "taps", taps, lanes);
  out.table("long long", "biases", op.biases, mapping.pack);
}

void print_pooling(StructPrinter& out, const Site& site, const fixed::Pooling& op) {
  const bool averages = op.pool.reduction == Reduction::average;
  out.alias("reduction", averages ? "bnn::Average" : "bnn::Maximum");
  out.alias("sum_t", cpp_type(op.accumulator, false));
  print_window(out, site);
  if (!averages) return;
  out.alias("reciprocal_t", cpp_type(op.reciprocal_type, false));
  out.table("int", "reciprocals", op.reciprocals);
}

void print_mask(StructPrinter& out, const Site& site, const fixed::Mask& op) {
  out.alias("gain_t", cpp_type(fixed::Mask::gain_type, false));
  out.numbers({{"max_threshold", drop_threshold(fixed::Mask::max_rate)}});
  out.numbers({{"layer", op.dropout.layer}, {"threshold", drop_threshold(op.dropout.rate)}});
  out.numbers({{"units", op.dropout.units(site.layer.shape)},
               {"generators", mask_generators(site.mapping.pack)}});
}

void print_layer(const Plan& plan, int id, ProjectFiles& files) {
  const fixed::Layer& layer = plan.network.layers[id];
  const int input = layer.inputs.empty() ? id : layer.inputs[0];
  const Site site{layer, plan.mappings[id], plan.network.layers[input], plan.mappings[input].pack};
  const std::int64_t words = layer.shape.size() / site.mapping.pack;
  StructPrinter out(
      identifier(plan.network, id),
      fmt::format("{}, once per {}", to_string(layer.shape), layer.stochastic ? "pass" : "image"),
      files);
  if (id != input) out.alias("input_t", cpp_type(site.input.type));
  if (layer.inputs.size() > 1) out.alias("second_t", cpp_type(plan.network.source(layer, 1).type));
  out.alias("output_t", cpp_type(layer.type));
  out.numbers({{"pack", site.mapping.pack}, {"words", words}});
  if (layer.capped) out.flag("capped", true);
  const auto is_its_cache = [&](const Stage& stage) {
    return stage.kind == StageKind::cache && stage.layer == id;
  };
  if (std::ranges::any_of(plan.stages, is_its_cache))
    out.flag("cache_in_block_ram", uses_block_ram(words, site.mapping.pack * layer.type.bits));
  std::visit(
      Overloaded{[](const Input&) {},
                 [&](const fixed::Linear& op) { print_linear(out, site, op, tap_table(plan, id)); },
                 [&](const fixed::Pooling& op) { print_pooling(out, site, op); },
                 [&](const fixed::Rectifier& op) {
                   out.alias("function", "bnn::Rectifier");
                   out.alias("slope_t", cpp_type(op.slope.type, false));
                   out.numbers({{"slope", op.slope.code}});
                 },
                 [&](const fixed::Lookup& op) {
                   out.alias("function", "bnn::Lookup");
                   out.alias("index_t", cpp_type(op.index));
                   std::vector<std::int64_t> copies;
                   for (int lane = 0; lane < site.mapping.pack; ++lane)
                     copies.insert(copies.end(), op.table.begin(), op.table.end());
                   out.table("int", "table", copies, op.table.size());
                 },
                 [](const Add&) {},
                 [&](const Concat&) {
                   out.numbers({{"input_channels", site.input.shape.channels},
                                {"output_channels", layer.shape.channels}});
                 },
                 [](const Flatten&) {}, [&](const fixed::Mask& op) { print_mask(out, site, op); }},
      layer.op);
  out.finish();
}

}  // namespace

std::string cpp_type(const FixedType& type, bool saturates) {
  return fmt::format("ap_{}fixed<{}, {}{}>", type.is_signed ? "" : "u", type.bits,
                     type.integer_bits, saturates ? ", AP_RND, AP_SAT" : "");
}

void print_config(const Plan& plan, ProjectFiles& files) {
  files["config.h"] = fmt::format(R"(// Each layer's types and sizes. weights.h holds the tables.
#pragma once

#include "kernels/dropout.h"
#include "kernels/elementwise.h"
#include "kernels/head.h"
#include "kernels/linear.h"
#include "kernels/pool.h"
#include "kernels/routing.h"
#include "kernels/tile_pool.h"

struct design {{
  static constexpr int engines = {}, exits = {}, samples_per_round = engines * exits;
  static constexpr int buffer_lag = {};
  static constexpr bool capped = false;
}};
)",
                                  plan.engines, plan.network.exits(), buffer_lag);
  files["weights.h"] = R"(// The tables of config.h, as integer codes.
// A row of `taps` is one step, with an entry for each lane: see Tap in kernels/linear.h.
#pragma once

#include "config.h"
)";
  for (int id = 0; id < plan.network.size(); ++id) {
    if (plan.network.layers[id].as<Flatten>() == nullptr) print_layer(plan, id, files);
  }
  StructPrinter out("head", "Softmax, mean, exit and entropy", files);
  const ExitPolicy& policy = plan.network.exit_policy;
  out.numbers({{"classes", plan.network.classes()},
               {"exit_threshold", head::threshold_code(policy.threshold)}});
  out.flag("ensembles", policy.rule == ExitRule::ensemble);
  out.table("int", "exp_high", head::tables().exp_high);
  out.table("int", "exp_low", head::tables().exp_low);
  out.table("int", "log_mantissa", head::tables().log_mantissa);
  out.table("int", "log_power", head::tables().log_power);
  out.finish();
}

}  // namespace bnnopt::hls
