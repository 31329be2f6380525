#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/overloaded.hpp"
#include "printers.hpp"

namespace bnnopt::hls {

namespace {

// `mark` goes behind the registers that only dropout reads.
std::string signature(std::string_view mark = {}) {
  return fmt::format(
      "void accelerator(hls::stream<ImageBeat>& image, hls::stream<ResultBeat>& result,\n"
      "                 unsigned seed{0}, unsigned image_number{0},\n"
      "                 unsigned samples, unsigned dropout{0}, unsigned exit_threshold)",
      mark);
}

std::string_view kernel_of(const fixed::Op& op, const Mapping& mapping) {
  return std::visit(
      Overloaded{
          [](const Input&) { return "receive"; }, [](const fixed::Linear&) { return "linear"; },
          [&](const fixed::Pooling&) { return mapping.is_tiled ? "tile_pool" : "pool"; },
          [](const fixed::Rectifier&) { return "activation"; },
          [](const fixed::Lookup&) { return "activation"; }, [](const Add&) { return "add"; },
          [](const Concat&) { return "concat"; },
          [](const Flatten&) -> const char* { throw InternalError("flattening has no stage"); },
          [](const fixed::Mask&) { return "dropout"; }},
      op);
}

std::string call_of(const Plan& plan, const Stage& stage, const std::vector<std::string>& names) {
  const fixed::Layer& layer = plan.network.layers[stage.layer];
  const std::string config = identifier(plan.network, stage.layer);
  const std::string_view samples = stage.engine == Stage::shared ? "1U" : "samples";
  std::vector<std::string_view> ends;
  for (const auto* side : {&stage.inputs, &stage.outputs}) {
    for (const int stream : *side) ends.emplace_back(names[stream]);
  }
  const std::string streams = fmt::format("{}", fmt::join(ends, ", "));
  switch (stage.kind) {
    case StageKind::layer:
      if (stage.inputs.empty()) return fmt::format("receive<{}>(image, {})", config, streams);
      return fmt::format("{}<{}>({}, {}{})", kernel_of(layer.op, plan.mappings[stage.layer]),
                         config, streams, samples,
                         layer.as<fixed::Mask>() == nullptr
                             ? ""
                             : fmt::format(", {}, seed, image_number, dropout", stage.engine));
    case StageKind::fork:
      return fmt::format("fork<{}>({}, {})", config, samples, streams);
    case StageKind::cache:
      return fmt::format("cache<{}>({}, samples)", config, streams);
    case StageKind::softmax:
      return fmt::format("softmax<head>({}, samples)", streams);
    case StageKind::mean:
      return fmt::format("mean<head>(samples, exit_threshold, result, {})", streams);
  }
  throw InternalError("unknown kind of stage");
}

std::string declaration_of(const Stream& stream, std::string_view type, std::string_view name) {
  const Storage storage = stream.storage();
  return fmt::format(
      "  bnn::Fifo<{0}, {1}, {2}> {3};\n"
      "#pragma HLS BIND_STORAGE variable = {3} type = fifo impl = {4}\n",
      type, stream.pack, stream.depth, name,
      storage == Storage::shift_register ? "srl"
      : storage == Storage::lut_ram      ? "lutram"
                                         : "bram");
}

}  // namespace

void print_top(const Plan& plan, ProjectFiles& files) {
  const Stream& port = plan.input_port();
  files["accelerator.h"] =
      fmt::format(R"(// The accelerator's ports. README.md describes them.
#pragma once

#include <ap_axi_sdata.h>
#include <hls_stream.h>

constexpr int image_beats = {};
constexpr int values_per_beat = {};
constexpr int result_beats = {};

typedef ap_axiu<16 * values_per_beat, 0, 0, 0> ImageBeat;
typedef ap_axiu<32, 0, 0, 0> ResultBeat;

{};
)",
                  port.words, port.pack,
                  head::result_words(plan.network.classes(), plan.network.exits()), signature());

  const std::vector<std::string> names = project_text::stream_names(plan);
  std::string streams;
  std::string calls;
  for (int engine = Stage::shared; const Stage& stage : plan.stages) {
    for (const int id : stage.outputs) {
      const std::string type = stage.kind == StageKind::softmax
                                   ? "bnn::probability_t"
                                   : identifier(plan.network, stage.layer) + "::output_t";
      streams += declaration_of(plan.streams[id], type, names[id]);
    }
    if (stage.engine != engine) {
      engine = stage.engine;
      calls += engine == Stage::shared ? "\n" : fmt::format("\n  // Engine {}\n", engine);
    }
    calls += fmt::format("  BNN_STAGE(bnn::{});\n", call_of(plan, stage, names));
  }
  const bool has_dropout = std::ranges::any_of(plan.network.layers, &fixed::Layer::as<fixed::Mask>);
  files["accelerator.cpp"] = fmt::format(
      R"(// One call handles one image. A FIFO is declared with its type, its values per word and its depth.
#include "accelerator.h"

#include "weights.h"

{} {{
#pragma HLS INTERFACE mode = axis port = image
#pragma HLS INTERFACE mode = axis port = result
#pragma HLS INTERFACE mode = s_axilite port = seed
#pragma HLS INTERFACE mode = s_axilite port = image_number
#pragma HLS INTERFACE mode = s_axilite port = samples
#pragma HLS INTERFACE mode = s_axilite port = dropout
#pragma HLS INTERFACE mode = s_axilite port = exit_threshold
#pragma HLS INTERFACE mode = s_axilite port = return
#pragma HLS INTERFACE mode = ap_ctrl_chain port = return
#pragma HLS DATAFLOW

{}
{}  BNN_END_OF_STAGES;
}}
)",
      signature(has_dropout ? "" : " __attribute__((unused))"), streams, calls);
}

}  // namespace bnnopt::hls
