#pragma once

#include <string>

#include "bnnopt/hardware/emitter.hpp"

namespace bnnopt::hls {

/// A layer's name as a C++ identifier. It is unique, whatever the name holds.
[[nodiscard]] std::string identifier(const fixed::Network& network, int layer);
/// The `ap_fixed` or `ap_ufixed`. One that does not saturate does not round either.
[[nodiscard]] std::string cpp_type(const FixedType& type, bool saturates = true);

/// Adds config.h, with a struct for each layer, and weights.h, with their tables.
void print_config(const Plan& plan, ProjectFiles& files);
/// Adds accelerator.h and accelerator.cpp.
void print_top(const Plan& plan, ProjectFiles& files);
/// Adds the scripts for Vitis, and the page that describes the project.
void print_guide(const Plan& plan, const Estimate& estimate, ProjectFiles& files);

/// The test bench's input file for `count` images from `first` on.
[[nodiscard]] std::string input_vectors(const FixedType& type, const Images& images, int first,
                                        int count, const RunOptions& run);
[[nodiscard]] std::string output_vectors(const Results& results);

}  // namespace bnnopt::hls
