#pragma once

#include "common/layer_geometry.hpp"
#include "train/kernels/element.hpp"

namespace bnnopt::onednn {

/// Chooses oneDNN's three primitives for a convolution or a dense layer, on values that are
/// channels last.
class Convolutions {
 public:
  Convolutions(dnnl::engine engine, const Graph& graph, NodeId layer, int images, Element element);

  [[nodiscard]] dnnl::convolution_forward::primitive_desc forward(bool relu) const;
  [[nodiscard]] dnnl::convolution_backward_data::primitive_desc backward_data() const;
  [[nodiscard]] dnnl::convolution_backward_weights::primitive_desc backward_weights() const;

 private:
  dnnl::engine engine_;
  LayerGeometry geometry_;
  Layout x_;
  Layout y_;
  Layout weights_;
  Layout bias_;
};

}  // namespace bnnopt::onednn
