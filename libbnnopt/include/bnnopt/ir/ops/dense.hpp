#pragma once

#include <span>
#include <string_view>

#include "bnnopt/base/tensor.hpp"
#include "bnnopt/ir/op_rules.hpp"

namespace bnnopt {

/// A fully connected layer on a vector.
struct Dense {
  static constexpr std::string_view kind = "dense";

  /// [outputs, inputs]. A zero is a pruned weight.
  Tensor weights;
  /// [outputs], or empty.
  Tensor bias;

  static void fields(auto& self, auto&& visit) {
    visit("weights", self.weights);
    visit("bias", self.bias);
  }
  [[nodiscard]] static ChannelRule channel_rule() { return ChannelRule::produces; }
  [[nodiscard]] Shape output_shape(std::span<const Shape> inputs) const;
  void forward(const KernelCall& call) const;
  void keep_channels(const KeptChannels& kept);
  bool operator==(const Dense&) const = default;
};

}  // namespace bnnopt
