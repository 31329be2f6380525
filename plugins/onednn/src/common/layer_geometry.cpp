#include "common/layer_geometry.hpp"

namespace bnnopt::onednn {

namespace {

using Tag = dnnl::memory::format_tag;
using Type = dnnl::memory::data_type;

dnnl::memory::dims weight_dims(const LayerGeometry& layer) {
  dnnl::memory::dims dims{layer.output.channels / layer.groups, layer.input.channels / layer.groups,
                          layer.window.y.size, layer.window.x.size};
  if (layer.groups > 1) dims.insert(dims.begin(), layer.groups);
  return dims;
}

}  // namespace

LayerGeometry LayerGeometry::of(const Graph& graph, NodeId layer) {
  const Node& node = graph[layer];
  LayerGeometry geometry{.input = graph[node.inputs[0]].shape, .output = node.shape};
  if (const auto* conv = node.as<Conv>()) {
    geometry.window = conv->window;
    geometry.groups = conv->groups;
  }
  return geometry;
}

Layout LayerGeometry::stored_weights() const {
  return {weight_dims(*this), Type::f32, groups > 1 ? Tag::gohwi : Tag::ohwi};
}

Layout LayerGeometry::any_weights(Type type) const { return {weight_dims(*this), type, Tag::any}; }

Layout LayerGeometry::bias() const { return {{output.channels}, Type::f32, Tag::x}; }

Layout channels_last(int images, const Shape& shape, Type type) {
  return {{images, shape.channels, shape.height, shape.width}, type, Tag::nhwc};
}

dnnl::primitive_attr own_scratchpad() {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return attributes;
}

}  // namespace bnnopt::onednn
