#pragma once

#include <span>
#include <string_view>

#include "bnnopt/ir/op_rules.hpp"

namespace bnnopt {

/// Two or more values of one height and width, joined along the channels.
struct Concat {
  static constexpr std::string_view kind = "concat";

  static void fields(auto& /*self*/, auto&& /*visit*/) {}
  [[nodiscard]] static ChannelRule channel_rule() { return ChannelRule::concatenates; }
  [[nodiscard]] static Shape output_shape(std::span<const Shape> inputs);
  static void forward(const KernelCall& call);
  bool operator==(const Concat&) const = default;
};

}  // namespace bnnopt
