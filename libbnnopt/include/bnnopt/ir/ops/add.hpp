#pragma once

#include <span>
#include <string_view>

#include "bnnopt/ir/op_rules.hpp"

namespace bnnopt {

/// The sum of two values of one shape.
struct Add {
  static constexpr std::string_view kind = "add";

  static void fields(auto& /*self*/, auto&& /*visit*/) {}
  [[nodiscard]] static ChannelRule channel_rule() { return ChannelRule::preserves; }
  [[nodiscard]] static Shape output_shape(std::span<const Shape> inputs);
  static void forward(const KernelCall& call);
  bool operator==(const Add&) const = default;
};

}  // namespace bnnopt
