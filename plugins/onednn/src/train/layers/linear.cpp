#include "train/layers/layers.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

#include "train/convolutions.hpp"
#include "train/layers/swapped_gradient.hpp"

namespace bnnopt::onednn {

namespace {

// A primitive always works on a whole run. In a short one, zeros keep the rest out of the gradient.
void clear_missing_images(Recorder& recorder, NodeId node, const Slot& values) {
  recorder.then([values = values.get(), stride = recorder.bytes_per_image(node),
                 capacity = recorder.team.run_size](Run& run) {
    std::memset(advanced(values, run.images * stride), 0, (capacity - run.images) * stride);
  });
}

// oneDNN overwrites a gradient. Where a shard takes several runs, it writes to a scratch array.
class GradientTarget {
 public:
  GradientTarget(Recorder& recorder, const Parameter& parameter)
      : total_(parameter.gradients()[recorder.worker]), size_(parameter.size()) {
    if (recorder.team.run_size < recorder.team.shard_size)
      scratch_ = recorder.allocate_floats(size_);
  }

  [[nodiscard]] float* address() const { return scratch_ != nullptr ? scratch_ : total_; }

  void operator()(const Run& run) const {
    if (scratch_ == nullptr) return;
    if (run.accumulates) {
      std::transform(scratch_, scratch_ + size_, total_, total_, std::plus{});
    } else {
      std::copy_n(scratch_, size_, total_);
    }
  }

 private:
  float* total_;
  float* scratch_ = nullptr;
  std::int64_t size_;
};

void record_weight_gradient(Recorder& recorder, NodeId layer,
                            const dnnl::convolution_backward_weights::primitive_desc& choice,
                            const Parameter& weights, const Slot& x, const Slot& dy) {
  const Tensor& bias = *recorder.graph[layer].bias();
  std::vector targets{GradientTarget(recorder, weights)};
  if (!bias.empty()) targets.emplace_back(recorder, recorder.team.parameter(bias));
  // With a stride and under eight channels, oneDNN's 1x1 kernel for AVX2 packs a whole vector per
  // pixel into a scratchpad that it sized for the channels alone (oneDNN issue 6035).
  const std::size_t overrun = recorder.graph[layer].shape.pixels() * max_lanes * sizeof(float);
  const Slot scratchpad = recorder.allocate(choice.scratchpad_desc().get_size() + overrun);
  recorder.then(BoundPrimitive(
      dnnl::convolution_backward_weights(choice), recorder.team.engine,
      {{DNNL_ARG_SRC, choice.src_desc(), x.get()},
       {DNNL_ARG_DIFF_DST, choice.diff_dst_desc(), dy.get()},
       {DNNL_ARG_DIFF_WEIGHTS, choice.diff_weights_desc(), targets.front().address()},
       {DNNL_ARG_DIFF_BIAS, choice.diff_bias_desc(),
        bias.empty() ? nullptr : targets.back().address()},
       {DNNL_ARG_SCRATCHPAD, choice.scratchpad_desc(), scratchpad.get()}}));
  for (const GradientTarget& target : targets) recorder.then(target);
  recorder.note_kernel(layer, "backward weights", choice.impl_info_str());
}

}  // namespace

void record_input_gradient(Recorder& recorder, NodeId layer, Parameter& weights, const Slot& dy) {
  const NodeId input = recorder.graph[layer].inputs[0];

  const auto choice = Convolutions(recorder.team, layer).backward_data();
  const Slot dx = recorder.allocate_like(input);
  const Slot scratchpad = recorder.allocate(choice.scratchpad_desc().get_size());
  recorder.then(BoundPrimitive(
      dnnl::convolution_backward_data(choice), recorder.team.engine,
      {{DNNL_ARG_DIFF_DST, choice.diff_dst_desc(), dy.get()},
       {DNNL_ARG_WEIGHTS, choice.weights_desc(), weights.packed(choice.weights_desc())},
       {DNNL_ARG_DIFF_SRC, choice.diff_src_desc(), dx.get()},
       {DNNL_ARG_SCRATCHPAD, choice.scratchpad_desc(), scratchpad.get()}}));
  recorder.note_kernel(layer, "backward data", choice.impl_info_str());
  recorder.give_gradient(input, dx);
}

Slot record_linear_forward(Recorder& recorder, NodeId layer, Parameter& weights, bool relu) {
  const NodeId input = recorder.graph[layer].inputs[0];
  const Tensor& bias = *recorder.graph[layer].bias();
  const auto choice = Convolutions(recorder.team, layer).forward(relu);
  const Slot x = recorder.value(input);
  Slot y = recorder.allocate_like(layer);
  const Slot scratchpad = recorder.allocate(choice.scratchpad_desc().get_size());
  clear_missing_images(recorder, input, x);
  recorder.then(BoundPrimitive(
      dnnl::convolution_forward(choice), recorder.team.engine,
      {{DNNL_ARG_SRC, choice.src_desc(), x.get()},
       {DNNL_ARG_WEIGHTS, choice.weights_desc(), weights.packed(choice.weights_desc())},
       {DNNL_ARG_BIAS, choice.bias_desc(),
        bias.empty() ? nullptr : recorder.team.parameter(bias).values()},
       {DNNL_ARG_DST, choice.dst_desc(), y.get()},
       {DNNL_ARG_SCRATCHPAD, choice.scratchpad_desc(), scratchpad.get()}}));
  recorder.note_kernel(layer, "forward", choice.impl_info_str());
  return y;
}

void record_linear(Recorder& recorder, NodeId layer, std::optional<NodeId> relu) {
  const Node& node = recorder.graph[layer];
  const Convolutions convolutions(recorder.team, layer);
  const auto weight_gradient = convolutions.backward_weights();
  const auto swapped = SwappedGradient::choose(recorder.team, layer);
  Parameter& weights =
      recorder.team.parameter(*node.weights(), convolutions.stored_weights(),
                              swapped ? swapped->layout() : weight_gradient.diff_weights_desc());
  const Slot y = record_linear_forward(recorder, layer, weights, relu.has_value());
  recorder.define(relu.value_or(layer), y);
  recorder.on_backward(layer, [=, &recorder, &node, &weights, x = recorder.value(node.inputs[0]),
                               rectified = relu ? y : Slot()] {
    const Slot dy = relu ? record_activation_backward(recorder, *relu, rectified)
                         : recorder.take_gradient(layer);
    clear_missing_images(recorder, layer, dy);
    if (swapped) {
      const GradientTarget target(recorder, weights);
      swapped->record(recorder, x, dy, target.address());
      recorder.then(target);
    } else {
      record_weight_gradient(recorder, layer, weight_gradient, weights, x, dy);
    }
    if (recorder.wants_gradient(node.inputs[0]))
      record_input_gradient(recorder, layer, weights, dy);
  });
}

}  // namespace bnnopt::onednn
