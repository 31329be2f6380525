#include "train/convolutions.hpp"

#include "common/layer_geometry.hpp"

namespace bnnopt::onednn {

namespace {

using Tag = dnnl::memory::format_tag;
using Type = dnnl::memory::data_type;
constexpr dnnl::algorithm direct = dnnl::algorithm::convolution_direct;

}  // namespace

Convolutions::Convolutions(const Team& team, NodeId layer) : engine_(team.engine) {
  const Node& node = team.graph[layer];
  LayerGeometry geometry = LayerGeometry::of(team.graph, layer);
  strides_ = geometry.strides();
  dilations_ = geometry.dilations();
  padding_before_ = geometry.padding_before();
  padding_after_ = geometry.padding_after();
  if (!node.bias()->empty()) bias_ = geometry.bias();

  const bool is_dense = node.as<Dense>() != nullptr;
  if (is_dense || team.interleave == 1) {
    // oneDNN blocks a convolution over pixels, not images, so a run of vectors is one row of them.
    if (is_dense) geometry.input.width = geometry.output.width = team.run_size;
    x_ = channels_last(is_dense ? 1 : team.run_size, geometry.input, team.type());
    y_ = channels_last(is_dense ? 1 : team.run_size, geometry.output, team.type());
    stored_weights_ = geometry.stored_weights();
    weights_ = geometry.any_weights(team.type());
    weight_gradient_ = geometry.any_weights(Type::f32);
    return;
  }

  // Interleaved images are a third axis of space, along which the window has size 1.
  const auto values = [&](const Shape& shape) {
    return Layout({team.run_size / team.interleave, shape.channels, shape.height, shape.width,
                   team.interleave},
                  team.type(), Tag::ndhwc);
  };
  x_ = values(geometry.input);
  y_ = values(geometry.output);
  const dnnl::memory::dims dims{geometry.output.channels, geometry.input.channels,
                                geometry.window.y.size, geometry.window.x.size, 1};
  stored_weights_ = Layout(dims, Type::f32, Tag::odhwi);
  weights_ = Layout(dims, team.type(), Tag::any);
  weight_gradient_ = Layout(dims, Type::f32, Tag::any);
  strides_.push_back(1);
  for (auto* axes : {&dilations_, &padding_before_, &padding_after_}) axes->push_back(0);
}

dnnl::convolution_forward::primitive_desc Convolutions::forward(bool relu) const {
  dnnl::primitive_attr attributes = own_scratchpad();
  if (relu) {
    dnnl::post_ops tail;
    append_eltwise(tail, dnnl::algorithm::eltwise_relu, 0, 0);
    attributes.set_post_ops(tail);
  }
  return describe_forward<dnnl::convolution_forward>(
      engine_, attributes, dnnl::prop_kind::forward_training, direct, x_, weights_, bias_, y_,
      strides_, dilations_, padding_before_, padding_after_);
}

dnnl::convolution_backward_data::primitive_desc Convolutions::backward_data() const {
  return describe_backward<dnnl::convolution_backward_data>(
      engine_, own_scratchpad(), forward(false), direct, x_, weights_, y_, strides_, dilations_,
      padding_before_, padding_after_);
}

dnnl::convolution_backward_weights::primitive_desc Convolutions::backward_weights() const {
  return describe_backward<dnnl::convolution_backward_weights>(
      engine_, own_scratchpad(), forward(false), direct, x_, weight_gradient_, bias_, y_, strides_,
      dilations_, padding_before_, padding_after_);
}

}  // namespace bnnopt::onednn
