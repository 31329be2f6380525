#include "bnnopt/hardware/project_text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace bnnopt::project_text {

namespace {

// A user's text as code in a Markdown table.
std::string cell(std::string text) {
  const auto is_markup = [](unsigned char letter) {
    return letter < ' ' || letter == '`' || letter == '|' || letter == '\\';
  };
  std::ranges::replace_if(text, is_markup, '?');
  return fmt::format("`{}`", text);
}

}  // namespace

std::string identifier(const fixed::Network& network, int layer) {
  constexpr std::size_t longest = 40;
  std::string name = fmt::format("l{}_", layer);
  for (const char letter : network.layers[layer].name.substr(0, longest)) {
    const bool is_plain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                          (letter >= '0' && letter <= '9');
    if (is_plain || name.back() != '_') name += is_plain ? letter : '_';
  }
  if (name.back() == '_') name.pop_back();
  return name;
}

std::vector<std::string> stream_names(const Plan& plan) {
  std::vector<std::string> names(plan.streams.size());
  for (int softmaxes = 0; const Stage& stage : plan.stages) {
    std::string name = identifier(plan.network, stage.layer);
    if (stage.engine != Stage::shared) name += fmt::format("_e{}", stage.engine);
    for (int branch = 0; const int output : stage.outputs) {
      // Two exits may be the same layer.
      names[output] = stage.kind == StageKind::fork ? fmt::format("{}_fork{}", name, branch++)
                      : stage.kind == StageKind::softmax
                          ? fmt::format("{}_softmax{}", name, softmaxes++ % plan.network.exits())
                          : name + "_out";
    }
  }
  return names;
}

std::string image_port(const Plan& plan) {
  const Stream& port = plan.input_port();
  return fmt::format(
      "AXI4-Stream, {} bits | {} beats: a {} image, row by row, channels last, {} per beat from "
      "the low end. TLAST is ignored.",
      16 * port.pack, port.words, to_string(plan.network.input().shape), port.pack);
}

std::string result_port(const fixed::Network& network) {
  return fmt::format(
      "AXI4-Stream, 32 bits | {} mean probabilities, then their entropy in nats. Divide each by "
      "65,536.{} The last word has TLAST.",
      network.classes(), network.exits() > 1 ? " Then the exit that gave them, from 0." : "");
}

std::string samples_setting(const fixed::Network& network) {
  return fmt::format(
      "1 to 65,536, rounded up to a multiple of the number of exits ({}). 0 gives one pass.",
      network.exits());
}

std::string dropout_setting() {
  return "0 for the model's own rates. For another rate p in all dropout layers, from 0 to 0.999, "
         "give 65,536 x (1 + p), rounded down.";
}

std::string exit_threshold_setting(const fixed::Network& network) {
  if (network.exits() == 1) return "Has no effect, since there is one exit.";
  const auto [threshold, rule] = network.exit_policy;
  return fmt::format(
      "The first exit that gives a class more than t answers, or else the last. An exit's "
      "prediction is the mean over its own samples{}. 0 for the model's t of {}. For another t "
      "from 0 to 1, give 65,536 x (1 + t), rounded down. The latency is the same at every exit.",
      rule == ExitRule::ensemble ? " and those of the exits before it" : "", threshold);
}

std::string input_values(const Plan& plan) {
  const FixedType& type = plan.input_port().type;
  return fmt::format(
      R"(An input value is a 16-bit two's complement number: (pixel - mean) / deviation times 2^{},
rounded, and limited to {} to {}. A pixel is as the data set stores it, such as 0 to 255.
`bnnopt.json` gives the mean and the deviation of each channel, or none if pixels enter as they are.
It also names the classes. `golden_input.txt` and `golden_output.txt` hold images and their results.)",
      type.fraction_bits(), type.min_code(), type.max_code());
}

std::string stages(const Estimate& estimate) {
  std::string text =
      R"(These figures are estimated. "Useful" is the share of a stage's multiplications with a non-zero weight.
`design.json` has more for each stage, and `report.html` draws them.

| Stage | Copies | Useful | Busy cycles | DSP | LUT | FF | BRAM18 |
|---|--:|--:|--:|--:|--:|--:|--:|
)";
  const auto add_row = [&](std::string_view start, std::int64_t cycles, const Resources& used) {
    text += fmt::format("| {} | {} | {} | {} | {} | {} |\n", start, cycles, used.dsp, used.lut,
                        used.ff, used.bram18);
  };
  for (const StageEstimate& stage : estimate.stages) {
    const std::string share =
        stage.utilization > 0 ? fmt::format("{:.0f}%", 100 * stage.utilization) : "";
    add_row(fmt::format("{} | {} | {}", cell(stage.name), stage.copies, share), stage.busy_cycles,
            stage.resources);
  }
  add_row("All, with the ports | |", estimate.interval_cycles, estimate.resources);
  return text;
}

}  // namespace bnnopt::project_text
