#pragma once

#include "bnnopt/flow/inputs.hpp"

namespace bnnopt {

/// Sets test and validation images aside where the data lacks unseen ones, and records in the model
/// which set it has divided.
void divide_for_training(Inputs& inputs);

/// Leaves in `Data::test` only images that the model's records show to have shaped nothing.
void divide_for_scoring(Inputs& inputs);

}  // namespace bnnopt
