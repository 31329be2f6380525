#include <fmt/format.h>

#include "bnnopt/hardware/project_text.hpp"
#include "printers.hpp"

namespace bnnopt::verilog {

void print_guide(const Plan& plan, const Estimate& estimate, ProjectFiles& files) {
  files["clock.xdc"] =
      fmt::format("create_clock -name aclk -period {} [get_ports aclk]\n", plan.device.clock_ns);
  files["build.tcl"] = fmt::format(R"(# In this folder: vivado -mode batch -source build.tcl
read_verilog [glob rtl/*.v]
read_xdc -mode out_of_context clock.xdc
synth_design -top accelerator -part {} -mode out_of_context
opt_design
place_design
phys_opt_design
route_design
file mkdir vivado
write_checkpoint -force vivado/accelerator.dcp
report_utilization -file vivado/utilization.rpt
report_timing_summary -file vivado/timing.rpt
report_power -file vivado/power.rpt
)",
                                   plan.device.part);
  files["sim/design.h"] =
      fmt::format(R"(// What the test bench needs to know of this design.
#pragma once

constexpr long long image_beats = {};
constexpr int values_per_beat = {};
constexpr unsigned result_beats = {};
// They set the lengths of stalls, and how long a result is waited for.
constexpr long long planned_latency = {};
constexpr int planned_samples = {};
)",
                  plan.input_port().words, plan.input_port().pack,
                  head::result_words(plan.network.classes(), plan.network.exits()),
                  estimate.latency_cycles, plan.samples);
  files["README.md"] = fmt::format(
      R"(# Accelerator

A Bayesian network for `{}` at {} ns, with K = {} Monte Carlo engines.
Its estimated latency at S = {} samples is {} cycles ({:.1f} us). Only Vivado can say whether it meets timing.

```sh
bnnopt verify . --data DATA --map      # Verilator against the emulator, and Yosys
vivado -mode batch -source build.tcl   # synthesis, place and route
```

Run any tool in this folder, since the modules read `tables/`. To simulate without bnnopt:

```sh
verilator -f verilator.f --build
obj_dir/Vaccelerator golden_input.txt output.txt && diff output.txt golden_output.txt
```

## Ports

| Port | Protocol | Contents |
|---|---|---|
| `aclk`, `aresetn` | | The clock, and a synchronous reset that is active low. |
| `image_t*` | {} |
| `result_t*` | {} |
| `seed` | Setting | Chooses the dropout masks. |
| `first_image` | Setting | The number of the first image after the reset. Each later one has the next, and so other masks. |
| `samples` | Setting | {} |
| `dropout` | Setting | {} |
| `exit_threshold` | Setting | {} |

The settings are taken while `aresetn` is low, for which one cycle is enough. `image_tready` rises 64 cycles later.
Images may follow one another without a gap. A reset drops those that are under way.

{}

## Stages

Each stage is an instance in `rtl/accelerator.v`. The other modules in `rtl/` are the same in every project.

{})",
      plan.device.part, plan.device.clock_ns, plan.engines, plan.samples, estimate.latency_cycles,
      estimate.latency_microseconds, project_text::image_port(plan),
      project_text::result_port(plan.network), project_text::samples_setting(plan.network),
      project_text::dropout_setting(), project_text::exit_threshold_setting(plan.network),
      project_text::input_values(plan), project_text::stages(estimate));
}

}  // namespace bnnopt::verilog
