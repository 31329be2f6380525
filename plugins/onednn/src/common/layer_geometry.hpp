#pragma once

#include "bnnopt/ir/graph.hpp"
#include "common/dnnl.hpp"

namespace bnnopt::onednn {

/// A convolution or a dense layer in oneDNN's terms. A dense layer is a 1x1 convolution.
struct LayerGeometry {
  Shape input;
  Shape output;
  Window window;
  int groups = 1;

  [[nodiscard]] static LayerGeometry of(const Graph& graph, NodeId layer);

  [[nodiscard]] dnnl::memory::dims strides() const { return {window.y.stride, window.x.stride}; }
  /// oneDNN counts the gaps between taps.
  [[nodiscard]] dnnl::memory::dims dilations() const {
    return {window.y.dilation - 1, window.x.dilation - 1};
  }
  [[nodiscard]] dnnl::memory::dims padding_before() const {
    return {window.y.pad_before, window.x.pad_before};
  }
  [[nodiscard]] dnnl::memory::dims padding_after() const {
    return {window.y.pad_after, window.x.pad_after};
  }

  /// The f32 weights as the graph stores them.
  [[nodiscard]] Layout stored_weights() const;
  /// The weights in whatever layout a primitive likes best.
  [[nodiscard]] Layout any_weights(dnnl::memory::data_type type) const;
  [[nodiscard]] Layout bias() const;
};

/// A batch of values, channels last.
[[nodiscard]] Layout channels_last(int images, const Shape& shape, dnnl::memory::data_type type);

/// Attributes under which the caller supplies the scratchpad. With oneDNN's own, a primitive may
/// run only on the thread that made it.
[[nodiscard]] dnnl::primitive_attr own_scratchpad();

}  // namespace bnnopt::onednn
