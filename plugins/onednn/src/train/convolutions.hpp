#pragma once

#include "common/dnnl.hpp"
#include "train/team.hpp"

namespace bnnopt::onednn {

/// Chooses oneDNN's three primitives for a convolution or a dense layer, on the team's values.
class Convolutions {
 public:
  Convolutions(const Team& team, NodeId layer);

  [[nodiscard]] dnnl::convolution_forward::primitive_desc forward(bool relu) const;
  [[nodiscard]] dnnl::convolution_backward_data::primitive_desc backward_data() const;
  [[nodiscard]] dnnl::convolution_backward_weights::primitive_desc backward_weights() const;
  /// The graph's weights, with as many axes as these primitives give them.
  [[nodiscard]] const Layout& stored_weights() const { return stored_weights_; }

 private:
  dnnl::engine engine_;
  Layout x_;
  Layout y_;
  Layout stored_weights_;
  Layout weights_;
  Layout weight_gradient_;
  Layout bias_;
  dnnl::memory::dims strides_;
  dnnl::memory::dims dilations_;
  dnnl::memory::dims padding_before_;
  dnnl::memory::dims padding_after_;
};

}  // namespace bnnopt::onednn
