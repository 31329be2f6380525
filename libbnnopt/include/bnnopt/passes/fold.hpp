#pragma once

#include "bnnopt/ir/model.hpp"

namespace bnnopt {

/// Merges each batch norm into the convolution or dense layer before it, where nothing else reads
/// that layer. Predictions stay the same, and so do pruned weights.
[[nodiscard]] Model fold_batch_norm(Model model);

/// Merges the temperature into each exit's last layer, leaving it at 1. An exit that ends in
/// anything but a layer of its own gains a batch norm that divides by it.
[[nodiscard]] Model fold_temperature(Model model);

}  // namespace bnnopt
