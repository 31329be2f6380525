#pragma once

#include <optional>

#include "train/kernels/image_pairs.hpp"
#include "train/recorder.hpp"

namespace bnnopt::onednn {

/// A convolution's weight gradient, computed by a forward convolution with the roles swapped: the
/// images are the channels that it sums over, the output's gradient is its filter, and the taps are
/// its output pixels. oneDNN's forward kernel runs near the CPU's peak, where its bf16 kernel for
/// weight gradients reaches about two thirds of that.
class SwappedGradient {
 public:
  /// Empty if the layer or the CPU does not suit it.
  [[nodiscard]] static std::optional<SwappedGradient> choose(const Team& team, NodeId layer);

  /// In which it writes the gradient.
  [[nodiscard]] const Layout& layout() const { return layout_; }
  void record(Recorder& recorder, const Slot& x, const Slot& dy, float* gradient) const;

 private:
  NodeId layer_ = 0;
  dnnl::convolution_forward::primitive_desc choice_;
  Layout layout_;
  ImagePairs x_;
  ImagePairs dy_;
  int filter_block_ = 0;
};

}  // namespace bnnopt::onednn
