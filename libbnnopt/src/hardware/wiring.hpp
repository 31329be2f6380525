#pragma once

#include "bnnopt/hardware/plan.hpp"

namespace bnnopt {

/// Makes the stages and streams for the plan's mappings and engines. All FIFOs have the least
/// depth.
void wire(Plan& plan);

}  // namespace bnnopt
