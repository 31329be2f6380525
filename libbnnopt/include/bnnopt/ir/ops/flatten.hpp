#pragma once

#include <span>
#include <string_view>

#include "bnnopt/ir/op_rules.hpp"

namespace bnnopt {

/// A feature map as a vector, in memory order: channels vary fastest.
struct Flatten {
  static constexpr std::string_view kind = "flatten";

  static void fields(auto& /*self*/, auto&& /*visit*/) {}
  [[nodiscard]] static ChannelRule channel_rule() { return ChannelRule::flattens; }
  [[nodiscard]] static Shape output_shape(std::span<const Shape> inputs);
  static void forward(const KernelCall& call);
  bool operator==(const Flatten&) const = default;
};

}  // namespace bnnopt
