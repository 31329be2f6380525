#include <algorithm>
#include <cmath>

#include "common/threads.hpp"
#include "infer/layer.hpp"
#include "infer/primitive.hpp"
#include "infer/winograd.hpp"

namespace bnnopt::onednn::infer {

namespace {

using Type = dnnl::memory::data_type;

dnnl::primitive_attr fusing(const LayerCall& call) {
  dnnl::post_ops ops;
  if (call.residual != nullptr) ops.append_sum();
  if (std::isfinite(call.rectifier.ceiling)) {
    append_eltwise(ops, dnnl::algorithm::eltwise_clip, 0, call.rectifier.ceiling);
  } else if (call.rectifier.slope != 1) {
    append_eltwise(ops, dnnl::algorithm::eltwise_relu, call.rectifier.slope, 0);
  }
  dnnl::primitive_attr attributes = own_scratchpad();
  attributes.set_post_ops(ops);
  return attributes;
}

class DirectLayer : public Layer {
 public:
  DirectLayer(const Graph& graph, NodeId id, Precision precision)
      : node_(graph[id]),
        geometry_(LayerGeometry::of(graph, id)),
        type_(precision == Precision::bf16 ? Type::bf16 : Type::f32) {}

  [[nodiscard]] Order order() const override { return Order::channels_last; }
  [[nodiscard]] std::int64_t weight_bytes() const override { return node_.weights()->size() * 4; }

  Kernel make_kernel(const LayerCall& call, Workspace& workspace) override {
    if (type_ == Type::f32 && winograd_.suits(call.output->items))
      return winograd_.make_kernel(call, workspace);
    constexpr int macs_per_cycle = 16;
    const std::int64_t pixels = geometry_.output.pixels() * call.output->items;
    const int threads = threads_for(node_.weights()->size() * pixels / macs_per_cycle, workspace);
    const ThreadLimit limit(threads);
    const Primitive convolve = make_convolution(call, threads);
    const auto run = [call, convolve](const void* input, void* scratchpad) {
      if (call.residual != nullptr && call.residual->data != call.output->data)
        std::copy_n(call.residual->data, call.output->size(), call.output->data);
      convolve(input, call.output->data, scratchpad);
    };
    if (type_ == Type::f32) {
      workspace.reserve(convolve.scratchpad_bytes());
      return {[=, &workspace] { run(call.input->data, workspace.scratch); }, convolve.name()};
    }

    const Layout narrow = layout(*call.input, type_);
    const Primitive round(dnnl::reorder::primitive_desc(engine_, layout(*call.input, Type::f32),
                                                        engine_, narrow, own_scratchpad()),
                          threads);
    const std::int64_t narrow_floats = round_up(divide_up(call.input->size(), 2), max_lanes);
    workspace.reserve(narrow_floats * sizeof(float) +
                      std::max(convolve.scratchpad_bytes(), round.scratchpad_bytes()));
    return {[=, &workspace] {
              float* rounded = workspace.scratch;
              round(call.input->data, rounded, rounded + narrow_floats);
              run(rounded, rounded + narrow_floats);
            },
            convolve.name()};
  }

 private:
  // oneDNN's kernels share weights between the pixels of one image only, so the items of a dense
  // layer become a row of pixels.
  [[nodiscard]] Layout layout(const Value& value, Type type) const {
    if (node_.as<Dense>() == nullptr) return channels_last(value.items, value.shape, type);
    return channels_last(1, {1, value.items, value.shape.channels}, type);
  }

  Primitive make_convolution(const LayerCall& call, int threads) {
    const Tensor& bias = *node_.bias();
    const auto description = describe_forward<dnnl::convolution_forward>(
        engine_, fusing(call), dnnl::prop_kind::forward_inference,
        dnnl::algorithm::convolution_direct, layout(*call.input, type_),
        geometry_.any_weights(type_), geometry_.bias(), layout(*call.output, Type::f32),
        geometry_.strides(), geometry_.dilations(), geometry_.padding_before(),
        geometry_.padding_after());
    Primitive convolve(description, threads);
    convolve.bind(DNNL_ARG_WEIGHTS,
                  weights_.get(description.weights_desc(), geometry_.stored_weights(),
                               node_.weights()->values().data(), engine_));
    convolve.bind(DNNL_ARG_BIAS, bias.values().data());
    return convolve;
  }

  const Node& node_;
  LayerGeometry geometry_;
  Type type_;
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  WeightLayouts weights_;
  Winograd winograd_{node_, geometry_};
};

}  // namespace

std::unique_ptr<Layer> make_direct_layer(const Graph& graph, NodeId id, Precision precision) {
  return std::make_unique<DirectLayer>(graph, id, precision);
}

}  // namespace bnnopt::onednn::infer
