#pragma once

#include <span>

#include "bnnopt/base/tensor.hpp"

namespace bnnopt {

/// The temperature, from 1/20 to 20, under which the Monte Carlo mean gives `labels` the highest
/// likelihood. `logits` are `Predictor::logits` on data that the model was not trained on.
[[nodiscard]] double fit_temperature(const Tensor& logits, std::span<const int> labels);

}  // namespace bnnopt
