#include <fmt/format.h>

#include "printers.hpp"

namespace bnnopt::hls {

namespace {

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

}  // namespace

void print_guide(const Plan& plan, const Estimate& estimate, ProjectFiles& files) {
  print_scripts(plan.device, files);
  files["README.md"] = fmt::format(
      R"(# Accelerator

A Bayesian network for `{}` at {} ns, with K = {} Monte Carlo engines.
Its estimated latency at S = {} samples is {} cycles ({:.1f} us).
All figures here come from bnnopt's model of the plan. Only Vitis and Vivado can say what becomes of this code.

```sh
bnnopt verify . --data DATA            # C simulation against the emulator, without Vitis
vitis-run --mode hls --tcl build.tcl   # C simulation, synthesis, co-simulation, IP export
```

## Ports

| Port | Protocol | Contents |
|---|---|---|
| `image` | {} |
| `result` | {} |
| `seed` | AXI4-Lite | Chooses the dropout masks. |
| `image_number` | AXI4-Lite | Also chooses the masks. Give each image its own. |
| `samples` | AXI4-Lite | {} |
| `dropout` | AXI4-Lite | {} |
| `exit_threshold` | AXI4-Lite | {} |

The registers are 0 after a reset. For each image, write them, set `ap_start`, send the image and read the result.
Then set `ap_continue`, as the `ap_ctrl_chain` protocol requires. Vitis writes the addresses to `xaccelerator_hw.h`.

{}

## Stages

Each stage is a call in `accelerator.cpp`. Its code is in `kernels/`, its sizes are in `config.h` and
its tables in `weights.h`.

{})",
      plan.device.part, plan.device.clock_ns, plan.engines, plan.samples, estimate.latency_cycles,
      estimate.latency_microseconds, project_text::image_port(plan),
      project_text::result_port(plan.network), project_text::samples_setting(plan.network),
      project_text::dropout_setting(), project_text::exit_threshold_setting(plan.network),
      project_text::input_values(plan), project_text::stages(estimate));
}

}  // namespace bnnopt::hls
