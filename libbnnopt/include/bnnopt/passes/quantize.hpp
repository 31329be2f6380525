#pragma once

#include <optional>
#include <span>

#include "bnnopt/ir/fixed_network.hpp"
#include "bnnopt/ir/model.hpp"

namespace bnnopt {

inline constexpr int min_fixed_bits = 4;
inline constexpr int max_fixed_bits = 16;

/// What there is to choose about one node's arithmetic. The rest follows from its weights.
struct Format {
  FixedType value;
  int weight_bits = 16;
  /// By default, those of `weight_type_for`.
  std::optional<int> weight_integer_bits;

  bool operator==(const Format&) const = default;
};

/// The signed type of this width in which `weights` have the least squared error. At a few bits
/// that may be one that clips the largest. `integer_bits`, if set, leave no choice.
[[nodiscard]] FixedType weight_type_for(std::span<const float> weights, int bits,
                                        std::optional<int> integer_bits = {});

/// `model` in fixed point, with one format per node. A ReLU or ReLU6 merges into the layer before
/// it where nothing else reads that layer. Fold batch norm and the temperature first.
[[nodiscard]] fixed::Network quantize(const Model& model, std::span<const Format> formats);

}  // namespace bnnopt
