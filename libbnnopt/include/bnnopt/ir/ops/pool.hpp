#pragma once

#include <array>
#include <span>
#include <string_view>

#include "bnnopt/ir/op_rules.hpp"
#include "bnnopt/ir/window.hpp"

namespace bnnopt {

enum class Reduction { max, average };
constexpr std::array<std::string_view, 2> names_of(Reduction) { return {"max", "average"}; }

/// The maximum or the average of each channel under a window. Padding never is the maximum.
struct Pool {
  static constexpr std::string_view kind = "pool";

  Reduction reduction = Reduction::max;
  /// Without dilation, and with less padding than its size.
  Window window;
  /// Whether an average counts padding as zeros, or leaves it out.
  bool counts_padding = false;

  /// What the average at output pixel (`y`, `x`) divides by.
  [[nodiscard]] int divisor(const Shape& input, int y, int x) const;

  static void fields(auto& self, auto&& visit) {
    visit("reduction", self.reduction);
    visit("window", self.window);
    visit("counts_padding", self.counts_padding);
  }
  [[nodiscard]] static ChannelRule channel_rule() { return ChannelRule::preserves; }
  [[nodiscard]] Shape output_shape(std::span<const Shape> inputs) const;
  void forward(const KernelCall& call) const;
  bool operator==(const Pool&) const = default;
};

}  // namespace bnnopt
