#pragma once

#include <span>
#include <string_view>

#include "bnnopt/base/tensor.hpp"
#include "bnnopt/ir/op_rules.hpp"

namespace bnnopt {

/// scale * (x - mean) / sqrt(variance + epsilon) + shift, with one value per channel in each
/// tensor. Only training uses the batch's statistics; Monte Carlo sampling never does.
struct BatchNorm {
  static constexpr std::string_view kind = "batch-norm";

  Tensor scale;
  Tensor shift;
  Tensor mean;
  Tensor variance;
  double epsilon = 1e-5;

  /// The op as x * factor + offset.
  struct Affine {
    double factor;
    double offset;
  };

  /// One that has not been trained.
  [[nodiscard]] static BatchNorm identity(int channels);
  /// What the op does to `channel` outside training.
  [[nodiscard]] Affine affine(int channel) const;

  static void fields(auto& self, auto&& visit) {
    visit("scale", self.scale);
    visit("shift", self.shift);
    visit("mean", self.mean);
    visit("variance", self.variance);
    visit("epsilon", self.epsilon);
  }
  [[nodiscard]] static ChannelRule channel_rule() { return ChannelRule::preserves; }
  [[nodiscard]] Shape output_shape(std::span<const Shape> inputs) const;
  void forward(const KernelCall& call) const;
  void keep_channels(const KeptChannels& kept);
  bool operator==(const BatchNorm&) const = default;
};

}  // namespace bnnopt
