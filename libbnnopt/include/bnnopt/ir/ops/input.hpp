#pragma once

#include <span>
#include <string_view>

#include "bnnopt/ir/op_rules.hpp"

namespace bnnopt {

/// The image, after preprocessing. A graph has one, as its first node.
struct Input {
  static constexpr std::string_view kind = "input";

  Shape shape;

  static void fields(auto& self, auto&& visit) { visit("shape", self.shape); }
  [[nodiscard]] static ChannelRule channel_rule() { return ChannelRule::produces; }
  [[nodiscard]] Shape output_shape(std::span<const Shape> inputs) const;
  static void forward(const KernelCall& call);
  bool operator==(const Input&) const = default;
};

}  // namespace bnnopt
