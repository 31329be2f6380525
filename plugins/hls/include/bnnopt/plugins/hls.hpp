#pragma once

#include <filesystem>
#include <optional>

#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

/// Offers the emitter "hls", which prints a Vitis HLS project and simulates it in C++ with `$CXX`,
/// or else `c++`. Its vendor tools are `vitis-run` or `vitis_hls`, with `vivado` for the later
/// steps.
void register_hls(Registry& registry);

/// The folder with AMD's ap_fixed.h that C simulation uses: `$XILINX_HLS/include` if that is set,
/// or else `bnnopt/ap_types` beside this library. Nothing if the header is not there.
[[nodiscard]] std::optional<std::filesystem::path> find_ap_types();

}  // namespace bnnopt
