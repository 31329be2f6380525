#include <fmt/format.h>

#include <algorithm>

#include "printers.hpp"

namespace bnnopt::hls {

namespace {

// A user's text as code in a Markdown table.
std::string cell(std::string text) {
  const auto is_markup = [](unsigned char letter) {
    return letter < ' ' || letter == '`' || letter == '|' || letter == '\\';
  };
  std::ranges::replace_if(text, is_markup, '?');
  return fmt::format("`{}`", text);
}

void print_scripts(const Device& device, ProjectFiles& files) {
  files["build.tcl"] = R"(# vitis-run --mode hls --tcl build.tcl
set project vitis
source project.tcl
csim_design -O
csynth_design
cosim_design -O
export_design -format ip_catalog
exit
)";
  files["project.tcl"] = fmt::format(R"(# Sets up a Vitis HLS project in the folder $project.
open_project -reset $project
set_top accelerator
add_files accelerator.cpp -cflags "-std=c++14"
add_files -tb testbench.cpp -cflags "-std=c++14"
add_files -tb golden_input.txt
add_files -tb golden_output.txt
open_solution -reset solution -flow_target vivado
set_part {}
create_clock -period {}
)",
                                     device.part, device.clock_ns);
  files["hls_config.cfg"] =
      fmt::format(R"(# v++ -c --mode hls --config hls_config.cfg --work_dir component
part={}

[hls]
flow_target=vivado
clock={}ns
syn.top=accelerator
syn.file=accelerator.cpp
syn.cflags=-std=c++14
tb.file=testbench.cpp
tb.file=golden_input.txt
tb.file=golden_output.txt
tb.cflags=-std=c++14
package.output.format=ip_catalog
)",
                  device.part, device.clock_ns);
}

std::string stage_rows(const Estimate& estimate) {
  std::string rows;
  const auto add_row = [&](std::string_view start, std::int64_t cycles, const Resources& used) {
    rows += fmt::format("| {} | {} | {} | {} | {} | {} |\n", start, cycles, used.dsp, used.lut,
                        used.ff, used.bram18);
  };
  for (const StageEstimate& stage : estimate.stages) {
    const std::string share =
        stage.utilization > 0 ? fmt::format("{:.0f}%", 100 * stage.utilization) : "";
    add_row(fmt::format("{} | {} | {}", cell(stage.name), stage.copies, share), stage.busy_cycles,
            stage.resources);
  }
  add_row("All, with the ports | |", estimate.interval_cycles, estimate.resources);
  return rows;
}

std::string threshold_text(const fixed::Network& network) {
  if (network.exits() == 1) return "Has no effect, since there is one exit.";
  const auto [threshold, rule] = network.exit_policy;
  return fmt::format(
      "The first exit that gives a class more than t answers, or else the last. An exit's "
      "prediction is the mean over its own samples{}. 0, as after a reset, for the model's t of "
      "{}. For another t from 0 to 1, write 65,536 x (1 + t), rounded down. The latency is the "
      "same at every exit.",
      rule == ExitRule::ensemble ? " and those of the exits before it" : "", threshold);
}

}  // namespace

void print_guide(const Plan& plan, const Estimate& estimate, ProjectFiles& files) {
  print_scripts(plan.device, files);
  const Stream& port = plan.input_port();
  files["README.md"] = fmt::format(
      R"(# Accelerator

A Bayesian network for `{part}` at {clock} ns, with K = {engines} Monte Carlo engines.
Its estimated latency at S = {samples} samples is {latency} cycles ({microseconds:.1f} us).
All figures here come from bnnopt's model. Only Vitis and Vivado can say whether it meets timing.

```sh
bnnopt verify . --data DATA            # C simulation against the emulator, without Vitis
vitis-run --mode hls --tcl build.tcl   # C simulation, synthesis, co-simulation, IP export
```

## Ports

| Port | Protocol | Contents |
|---|---|---|
| `image` | AXI4-Stream, {port_bits} bits | {beats} beats: a {shape} image, row by row, channels last, {pack} per beat from the low end. TLAST is ignored. |
| `result` | AXI4-Stream, 32 bits | {classes} mean probabilities, then their entropy in nats. Divide each by 65,536.{exit_word} The last word has TLAST. |
| `seed` | AXI4-Lite | Chooses the dropout masks. |
| `image_number` | AXI4-Lite | Also chooses the masks. Give each image its own. |
| `samples` | AXI4-Lite | 1 to 65,536, rounded up to a multiple of the number of exits ({exits}). It is 0 after a reset, which gives one pass. |
| `dropout` | AXI4-Lite | 0, as after a reset, for the model's own rates. For another rate p in all dropout layers, from 0 to 0.999, write 65,536 x (1 + p), rounded down. |
| `exit_threshold` | AXI4-Lite | {exit_threshold} |

For each image, write the registers, set `ap_start`, send the image and read the result. Then set
`ap_continue`, as the `ap_ctrl_chain` protocol requires. Vitis writes the addresses to `xaccelerator_hw.h`.

An input value is a 16-bit two's complement number: (pixel - mean) / deviation times 2^{fraction_bits},
rounded, and limited to {lowest} to {highest}. A pixel is as the data set stores it, such as 0 to 255.
`bnnopt.json` gives the mean and the deviation of each channel, or none if pixels enter as they are.
It also names the classes. `golden_input.txt` and `golden_output.txt` hold images and their results.

## Stages

Each stage is a call in `accelerator.cpp`. Its code is in `kernels/`, its sizes are in `config.h` and
its tables in `weights.h`. "Useful" is the share of its multiplications with a non-zero weight.
`design.json` has more figures for each stage, and `report.html` draws them.

| Stage | Copies | Useful | Busy cycles | DSP | LUT | FF | BRAM18 |
|---|--:|--:|--:|--:|--:|--:|--:|
{rows})",
      fmt::arg("engines", plan.engines), fmt::arg("part", plan.device.part),
      fmt::arg("clock", plan.device.clock_ns), fmt::arg("samples", plan.samples),
      fmt::arg("latency", estimate.latency_cycles),
      fmt::arg("microseconds", estimate.latency_microseconds),
      fmt::arg("port_bits", 16 * port.pack), fmt::arg("beats", port.words),
      fmt::arg("shape", to_string(plan.network.input().shape)), fmt::arg("pack", port.pack),
      fmt::arg("classes", plan.network.classes()), fmt::arg("exits", plan.network.exits()),
      fmt::arg("fraction_bits", port.type.fraction_bits()),
      fmt::arg("lowest", port.type.min_code()), fmt::arg("highest", port.type.max_code()),
      fmt::arg("exit_word",
               plan.network.exits() > 1 ? " Then the exit that gave them, from 0." : ""),
      fmt::arg("exit_threshold", threshold_text(plan.network)),
      fmt::arg("rows", stage_rows(estimate)));
}

}  // namespace bnnopt::hls
