#include "train/convolutions.hpp"

#include <utility>

namespace bnnopt::onednn {

namespace {

using Type = dnnl::memory::data_type;
constexpr dnnl::algorithm direct = dnnl::algorithm::convolution_direct;

}  // namespace

Convolutions::Convolutions(dnnl::engine engine, const Graph& graph, NodeId layer, int images,
                           Element element)
    : engine_(std::move(engine)), geometry_(LayerGeometry::of(graph, layer)) {
  // oneDNN blocks a convolution over pixels, not images, so a batch of vectors is one row of them.
  if (graph[layer].as<Dense>() != nullptr)
    geometry_.input.width = geometry_.output.width = std::exchange(images, 1);
  const Type type = element == Element::f32 ? Type::f32 : Type::bf16;
  x_ = channels_last(images, geometry_.input, type);
  y_ = channels_last(images, geometry_.output, type);
  weights_ = geometry_.any_weights(type);
  if (!graph[layer].bias()->empty()) bias_ = geometry_.bias();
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
      geometry_.strides(), geometry_.dilations(), geometry_.padding_before(),
      geometry_.padding_after());
}

dnnl::convolution_backward_data::primitive_desc Convolutions::backward_data() const {
  return describe_backward<dnnl::convolution_backward_data>(
      engine_, own_scratchpad(), forward(false), direct, x_, weights_, y_, geometry_.strides(),
      geometry_.dilations(), geometry_.padding_before(), geometry_.padding_after());
}

dnnl::convolution_backward_weights::primitive_desc Convolutions::backward_weights() const {
  return describe_backward<dnnl::convolution_backward_weights>(
      engine_, own_scratchpad(), forward(false), direct, x_, geometry_.any_weights(Type::f32),
      bias_, y_, geometry_.strides(), geometry_.dilations(), geometry_.padding_before(),
      geometry_.padding_after());
}

}  // namespace bnnopt::onednn
