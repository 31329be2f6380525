#pragma once

#include <span>
#include <string_view>

#include "bnnopt/base/tensor.hpp"
#include "bnnopt/ir/op_rules.hpp"
#include "bnnopt/ir/window.hpp"

namespace bnnopt {

/// Two-dimensional convolution with zero padding.
struct Conv {
  static constexpr std::string_view kind = "conv";

  Window window;
  /// The filters and the input's channels form this many equal runs, and each run of filters
  /// reads only its run of channels.
  int groups = 1;
  /// [filters, window height, window width, input channels / groups]. A zero is a pruned weight.
  Tensor weights;
  /// [filters], or empty.
  Tensor bias;

  static void fields(auto& self, auto&& visit) {
    visit("window", self.window);
    visit("groups", self.groups);
    visit("weights", self.weights);
    visit("bias", self.bias);
  }
  /// A depthwise convolution preserves channels, and any other produces them.
  [[nodiscard]] ChannelRule channel_rule() const;
  [[nodiscard]] Shape output_shape(std::span<const Shape> inputs) const;
  void forward(const KernelCall& call) const;
  void keep_channels(const KeptChannels& kept);
  bool operator==(const Conv&) const = default;
};

}  // namespace bnnopt
