#pragma once

#include <span>

namespace bnnopt {

/// Adds `weight` times the softmax of each row of `logits` / `temperature` to `sum`, whose size is
/// that of a row.
void add_softmax(std::span<const float> logits, double temperature, float weight,
                 std::span<float> sum);

}  // namespace bnnopt
