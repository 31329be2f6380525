#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/mask.hpp"
#include "bnnopt/hardware/project_text.hpp"
#include "printers.hpp"

namespace bnnopt::verilog {

namespace {

constexpr const char* top_text =
    R"(// The accelerator. README.md describes its ports. Each stage is followed by the FIFOs that it
// writes. The wires into a FIFO end in _in_valid, _in_ready and _in_data.
module accelerator (
    input wire aclk,
    input wire aresetn,
    input wire [31:0] seed,
    input wire [31:0] first_image,
    input wire [16:0] samples,
    input wire [16:0] dropout,
    input wire [17:0] exit_threshold,
    input wire image_tvalid,
    output wire image_tready,
    input wire [{image_top}:0] image_tdata,
    input wire image_tlast,
    output wire result_tvalid,
    input wire result_tready,
    output wire [31:0] result_tdata,
    output wire result_tlast
);
  wire clk = aclk;
  wire reset, has_other_rate;
  wire [31:0] held_seed, held_first_image;
  wire [16:0] passes, held_exit_threshold;
  wire [15:0] other_threshold;
  wire [25:0] other_gain;
  // A network without dropout needs none of these.
  wire unused = &{{
    image_tlast, held_seed, held_first_image, has_other_rate, other_threshold, other_gain
  }};
  bnn_settings #(
      .EXITS({exits}), .EXIT_THRESHOLD({exit_threshold}), .MAX_THRESHOLD({max_threshold})
  ) settings (
      .clk(clk), .aresetn(aresetn), .new_seed(seed), .new_first_image(first_image),
      .new_samples(samples), .new_dropout(dropout), .new_exit_threshold(exit_threshold),
      .reset(reset), .seed(held_seed), .first_image(held_first_image), .passes(passes),
      .has_other_rate(has_other_rate), .other_threshold(other_threshold), .other_gain(other_gain),
      .exit_threshold(held_exit_threshold));

  wire result_in_valid, result_in_ready, has_result;
  wire [32:0] result_in_data;
  bnn_fifo #(.BITS(33)) result (
      .clk(clk), .reset(reset), .in_valid(result_in_valid), .in_ready(result_in_ready),
      .in_data(result_in_data), .out_valid(has_result), .out_ready(result_tready),
      .out_data({{result_tlast, result_tdata}}));
  // The FIFO empties a cycle after `reset` rises.
  assign result_tvalid = has_result && !reset;
{stages}endmodule
)";

void add_head_tables(ProjectFiles& files) {
  head::Tables tables = head::tables();
  // The logarithm's argument has 16 fraction bits.
  for (const std::uint32_t of_one = tables.log_power[16]; std::uint32_t& entry : tables.log_power)
    entry -= of_one;
  files["tables/exp_high.mem"] = table_of(tables.exp_high, head::probability.bits);
  files["tables/exp_low.mem"] = table_of(tables.exp_low, head::probability.bits);
  files["tables/log_mantissa.mem"] = table_of(tables.log_mantissa, 12);
  files["tables/log_power.mem"] = table_of(tables.log_power, 18);
}

// Connects one side of `instance` to wires that start with `prefixes`, the first in the low bits.
void connect_streams(Instance& instance, std::string_view side,
                     const std::vector<std::string>& prefixes) {
  for (const std::string_view signal : {"valid", "ready", "data"}) {
    const std::string wires = fmt::format(
        "{}{}", fmt::join(prefixes.rbegin(), prefixes.rend(), fmt::format("{}, ", signal)), signal);
    instance.connect(fmt::format("{}_{}", side, signal),
                     prefixes.size() > 1 ? "{" + wires + "}" : wires);
  }
}

class StagePrinter {
 public:
  StagePrinter(const Plan& plan, ProjectFiles& files)
      : plan_(plan), files_(files), names_(project_text::stream_names(plan)) {}

  std::string text_of(const Stage& stage) {
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    std::string wires;
    std::string fifos;
    inputs.reserve(stage.inputs.size());
    for (const int id : stage.inputs) inputs.push_back(names_[id] + "_");
    for (const int id : stage.outputs) {
      outputs.push_back(names_[id] + "_in_");
      wires += fmt::format(
          "  wire {0}_in_valid, {0}_in_ready;\n  wire {0}_valid, {0}_ready;\n"
          "  wire [{1}:0] {0}_in_data, {0}_data;\n",
          names_[id], plan_.streams[id].bits() - 1);
      fifos += fifo_of(id).text(names_[id]);
    }
    Instance instance = instance_of(stage);
    connect_streams(instance, "in", inputs.empty() ? std::vector<std::string>{"image_t"} : inputs);
    connect_streams(instance, "out",
                    outputs.empty() ? std::vector<std::string>{"result_in_"} : outputs);
    const std::string name = outputs.empty() ? "mean" : names_[stage.outputs[0]] + "_stage";
    return fmt::format("\n{}{}{}", wires, instance.text(name), fifos);
  }

 private:
  [[nodiscard]] Instance fifo_of(int id) const {
    const Stream& stream = plan_.streams[id];
    Instance fifo("bnn_fifo");
    fifo.set({{"BITS", stream.bits()},
              {"DEPTH", stream.depth},
              {"IN_BLOCK_RAM", stream.storage() == Storage::block_ram}});
    fifo.connect_namesakes({"clk", "reset"});
    connect_streams(fifo, "in", {names_[id] + "_in_"});
    connect_streams(fifo, "out", {names_[id] + "_"});
    return fifo;
  }

  Instance instance_of(const Stage& stage) {
    const fixed::Network& network = plan_.network;
    if (stage.kind == StageKind::layer) {
      if (!layers_.contains(stage.layer))
        layers_.emplace(stage.layer, layer_instance(plan_, stage.layer, files_));
      Instance instance = layers_.at(stage.layer);
      if (network.layers[stage.layer].as<fixed::Mask>() != nullptr)
        instance.set({{"ENGINE", stage.engine}});
      return instance;
    }
    const Stream& input = plan_.streams[stage.inputs[0]];
    switch (stage.kind) {
      case StageKind::fork:
        return Instance("bnn_fork")
            .set({{"BITS", input.bits()}, {"OUTPUTS", std::ssize(stage.outputs)}});
      case StageKind::cache:
        return Instance("bnn_cache")
            .set({{"BITS", input.bits()},
                  {"WORDS", input.words},
                  {"IN_BLOCK_RAM", uses_block_ram(input.words, input.bits())},
                  {"ENGINES", plan_.engines}})
            .connect_namesakes({"clk", "reset", "passes"});
      case StageKind::softmax:
        return Instance("bnn_softmax")
            .set({{"CLASSES", network.classes()},
                  {"IN_BITS", input.type.bits},
                  {"IN_SIGNED", input.type.is_signed},
                  {"IN_BLOCK_RAM", uses_block_ram(input.words, input.bits())},
                  {"SHIFT", input.type.fraction_bits() - head::distance.fraction_bits()}})
            .connect_namesakes({"clk", "reset"});
      case StageKind::mean:
        return Instance("bnn_mean")
            .set({{"CLASSES", network.classes()},
                  {"ENGINES", plan_.engines},
                  {"EXITS", network.exits()},
                  {"ENSEMBLES", network.exit_policy.rule == ExitRule::ensemble},
                  {"LEVELS", plan_.mean_levels()}})
            .connect_namesakes({"clk", "reset", "passes"})
            .connect("exit_threshold", "held_exit_threshold");
      case StageKind::layer:
        break;
    }
    throw InternalError("unknown kind of stage");
  }

  const Plan& plan_;
  ProjectFiles& files_;
  std::vector<std::string> names_;
  std::map<int, Instance> layers_;
};

}  // namespace

void print_top(const Plan& plan, ProjectFiles& files) {
  add_head_tables(files);
  StagePrinter printer(plan, files);
  std::string stages;
  for (int engine = Stage::shared; const Stage& stage : plan.stages) {
    if (stage.engine > engine) stages += fmt::format("\n  // Engine {}\n", engine = stage.engine);
    stages += printer.text_of(stage);
  }
  files["rtl/accelerator.v"] = fmt::format(
      top_text, fmt::arg("image_top", 16 * plan.input_port().pack - 1),
      fmt::arg("exits", plan.network.exits()),
      fmt::arg("exit_threshold", head::threshold_code(plan.network.exit_policy.threshold)),
      fmt::arg("max_threshold", drop_threshold(fixed::Mask::max_rate)), fmt::arg("stages", stages));
}

}  // namespace bnnopt::verilog
