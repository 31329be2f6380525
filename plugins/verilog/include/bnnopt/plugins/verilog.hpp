#pragma once

#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

/// Offers the emitter "verilog", which prints a project in Verilog-2005. It simulates with
/// `verilator` and `make`, and maps with `yosys`, all from the PATH.
void register_verilog(Registry& registry);

}  // namespace bnnopt
