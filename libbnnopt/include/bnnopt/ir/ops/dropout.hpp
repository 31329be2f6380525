#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "bnnopt/ir/op_rules.hpp"

namespace bnnopt {

/// What one mask bit covers. On a vector the two are the same.
enum class MaskUnit { filter, element };
constexpr std::array<std::string_view, 2> names_of(MaskUnit) { return {"filter", "element"}; }

/// Monte Carlo dropout: live in training, inference and hardware alike. Kept units are divided by
/// the keep rate, so the mean is preserved. base/mask.hpp defines the masks.
struct Dropout {
  static constexpr std::string_view kind = "dropout";

  /// Share of units dropped, in [0, 1).
  double rate = 0.05;
  MaskUnit unit = MaskUnit::filter;
  /// Sets this layer's masks apart from the others'. Unlike a node's position, no pass changes it.
  int layer = 0;

  [[nodiscard]] double gain() const { return 1 / (1 - rate); }
  /// Mask bits per image and sample. Element i of a value belongs to unit i % units(shape).
  [[nodiscard]] std::int64_t units(const Shape& shape) const {
    return unit == MaskUnit::filter ? shape.channels : shape.size();
  }

  static void fields(auto& self, auto&& visit) {
    visit("rate", self.rate);
    visit("unit", self.unit);
    visit("layer", self.layer);
  }
  [[nodiscard]] static ChannelRule channel_rule() { return ChannelRule::preserves; }
  [[nodiscard]] Shape output_shape(std::span<const Shape> inputs) const;
  void forward(const KernelCall& call) const;
  bool operator==(const Dropout&) const = default;
};

}  // namespace bnnopt
