#pragma once

#include <filesystem>

#include "bnnopt/hardware/emitter.hpp"

namespace bnnopt::verilog {

/// Counts the cells and the levels of logic in Yosys's JSON of the flattened accelerator. Throws
/// `Error` if it has a cell whose cost is not known.
[[nodiscard]] Netlist read_netlist(const std::filesystem::path& path);

}  // namespace bnnopt::verilog
