#pragma once

#include <string>
#include <vector>

#include "bnnopt/hardware/estimate.hpp"

/// What the projects of all emitters say alike.
namespace bnnopt::project_text {

/// A layer's name as an identifier of C++ and of Verilog. It is unique, whatever the name holds.
[[nodiscard]] std::string identifier(const fixed::Network& network, int layer);
/// An identifier for each of the plan's streams, after the stage that writes it.
[[nodiscard]] std::vector<std::string> stream_names(const Plan& plan);

/// The rest is Markdown for a project's README. First, what its ports and settings hold.
[[nodiscard]] std::string image_port(const Plan& plan);
[[nodiscard]] std::string result_port(const fixed::Network& network);
[[nodiscard]] std::string samples_setting(const fixed::Network& network);
[[nodiscard]] std::string dropout_setting();
[[nodiscard]] std::string exit_threshold_setting(const fixed::Network& network);
/// A paragraph on how pixels become the input port's values.
[[nodiscard]] std::string input_values(const Plan& plan);
/// A paragraph and a table.
[[nodiscard]] std::string stages(const Estimate& estimate);

}  // namespace bnnopt::project_text
