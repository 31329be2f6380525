#pragma once

#include <filesystem>
#include <vector>

#include "bnnopt/hardware/vendor.hpp"

namespace bnnopt::hls {

/// The figures of each step of `flow`, from the reports that the tools have left in `solution`.
[[nodiscard]] std::vector<VendorReport> read_reports(const std::filesystem::path& solution,
                                                     VendorFlow flow);

}  // namespace bnnopt::hls
