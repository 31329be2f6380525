#pragma once

#include <string>

#include "bnnopt/hardware/emitter.hpp"
#include "bnnopt/hardware/project_text.hpp"

namespace bnnopt::hls {

using project_text::identifier;

/// The `ap_fixed` or `ap_ufixed`. One that does not saturate does not round either.
[[nodiscard]] std::string cpp_type(const FixedType& type, bool saturates = true);

/// Adds config.h, with a struct for each layer, and weights.h, with their tables.
void print_config(const Plan& plan, ProjectFiles& files);
/// Adds accelerator.h and accelerator.cpp.
void print_top(const Plan& plan, ProjectFiles& files);
/// Adds the scripts for Vitis, and the page that describes the project.
void print_guide(const Plan& plan, const Estimate& estimate, ProjectFiles& files);

}  // namespace bnnopt::hls
