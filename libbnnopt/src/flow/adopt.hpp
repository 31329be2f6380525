#pragma once

#include "bnnopt/flow/inputs.hpp"

namespace bnnopt {

/// Whether `data` holds images, and no rows of features, that resizing would bring to `shape`.
[[nodiscard]] bool needs_resizing(const Dataset& data, const Shape& shape);

/// Gives a model that was just imported what its file does not say: its preprocessing, its way of
/// resizing and its classes. The data is as it was read, and stays so.
void adopt(const Registry& registry, Inputs& inputs, const InputsOptions& options);

}  // namespace bnnopt
