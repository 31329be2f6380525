#pragma once

#include <span>

#include "bnnopt/base/tensor.hpp"

// What convolutions and dense layers share.

namespace bnnopt {

/// Throws `Error` unless `weights` is [some outputs, `row_dims`...] and `bias` is empty or fits.
void require_weights(const Tensor& weights, const Tensor& bias, std::span<const int> row_dims);

/// Multiplies each row of `inputs` by `count` rows of `weights` from `first` on, adds their bias,
/// and writes to the same columns of `outputs`, which has a column for every row of `weights`.
void apply_weights(const Tensor& weights, const Tensor& bias, int first, int count,
                   std::span<const double> inputs, std::span<double> outputs);

}  // namespace bnnopt
