#include "infer/steps.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <span>

#include "bnnopt/base/error.hpp"
#include "common/threads.hpp"
#include "infer/primitive.hpp"
#include "infer/shuffle.hpp"

namespace bnnopt::onednn::infer {

namespace {

struct Eltwise {
  dnnl::algorithm algorithm;
  float alpha = 0;
  float beta = 0;
  // Multiplies the result.
  float gain = 1;
};

Eltwise as_eltwise(const Activation& op) {
  switch (op.function) {
    case Function::relu:
      return {dnnl::algorithm::eltwise_relu};
    case Function::relu6:
      return {dnnl::algorithm::eltwise_clip, 0, 6};
    case Function::leaky_relu:
      return {dnnl::algorithm::eltwise_relu, static_cast<float>(op.slope)};
    case Function::sigmoid:
      return {dnnl::algorithm::eltwise_logistic};
    case Function::tanh:
      return {dnnl::algorithm::eltwise_tanh};
    case Function::elu:
      return {dnnl::algorithm::eltwise_elu, static_cast<float>(op.slope)};
    case Function::selu:
      return {dnnl::algorithm::eltwise_elu, selu_slope, 0, selu_gain};
    case Function::hard_swish:
      return {dnnl::algorithm::eltwise_hardswish, 1.0F / 6, 0.5F};
    case Function::silu:
      return {dnnl::algorithm::eltwise_swish, 1};
    case Function::gelu:
      return {dnnl::algorithm::eltwise_gelu_erf};
    case Function::gelu_tanh:
      return {dnnl::algorithm::eltwise_gelu_tanh};
    case Function::hard_sigmoid:
      break;
  }
  throw InternalError("oneDNN has no such activation function");
}

// oneDNN 2.6 lacks it.
Step hard_sigmoid_step(float slope, const Value& input, const Value& output) {
  return [&input, &output, slope] {
    std::transform(input.data, input.data + input.size(), output.data,
                   [slope](float x) { return std::clamp(slope * x + 0.5F, 0.0F, 1.0F); });
  };
}

// One loop of a copy between two arrangements of the same elements.
struct Axis {
  std::int64_t count;
  std::int64_t source_stride;
  std::int64_t target_stride;
};

Step strided_copy(const Value& input, const Value& output, std::array<Axis, 3> axes) {
  std::ranges::sort(axes, {}, &Axis::count);
  return [&input, &output, axes] {
    const auto [outer, middle, inner] = axes;
    for (std::int64_t i = 0; i < outer.count; ++i) {
      for (std::int64_t j = 0; j < middle.count; ++j) {
        const float* from = input.data + i * outer.source_stride + j * middle.source_stride;
        float* to = output.data + i * outer.target_stride + j * middle.target_stride;
        for (std::int64_t k = 0; k < inner.count; ++k)
          to[k * inner.target_stride] = from[k * inner.source_stride];
      }
    }
  };
}

}  // namespace

Step batch_norm_step(const BatchNorm& op, const Value& input, const Value& output) {
  std::vector<float> factors;
  std::vector<float> offsets;
  for (int channel = 0; channel < input.shape.channels; ++channel) {
    factors.push_back(static_cast<float>(op.affine(channel).factor));
    offsets.push_back(static_cast<float>(op.affine(channel).offset));
  }
  return [&input, &output, factors, offsets] {
    const std::int64_t row = input.in_planes() ? input.channel_stride() : input.shape.channels;
    for (std::int64_t index = 0; index < input.size() / row; ++index) {
      const float* from = input.data + index * row;
      float* to = output.data + index * row;
      if (input.in_planes()) {
        for (std::int64_t at = 0; at < row; ++at)
          to[at] = from[at] * factors[index] + offsets[index];
      } else {
        for (std::int64_t at = 0; at < row; ++at) to[at] = from[at] * factors[at] + offsets[at];
      }
    }
  };
}

Step activation_step(const Activation& op, const Value& input, const Value& output,
                     Workspace& workspace) {
  if (op.function == Function::hard_sigmoid)
    return hard_sigmoid_step(static_cast<float>(op.slope), input, output);
  const ThreadLimit alone(1);
  const auto [algorithm, alpha, beta, gain] = as_eltwise(op);
  const Layout flat({input.size()}, dnnl::memory::data_type::f32, dnnl::memory::format_tag::x);
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  const Primitive apply(describe_eltwise(engine, own_scratchpad(), algorithm, flat, alpha, beta),
                        1);
  workspace.reserve(apply.scratchpad_bytes());
  return [&input, &output, &workspace, engine, apply, factor = gain] {
    apply(input.data, output.data, workspace.scratch);
    if (factor == 1) return;
    for (float& value : std::span(output.data, input.size())) value *= factor;
  };
}

Step add_step(const Value& left, const Value& right, const Value& output) {
  return [&] {
    std::transform(left.data, left.data + left.size(), right.data, output.data, std::plus{});
  };
}

Step concat_step(const std::vector<const Value*>& inputs, const Value& output) {
  return [inputs, &output] {
    const std::int64_t rows = output.in_planes() ? 1 : output.items * output.shape.pixels();
    float* to = output.data;
    for (std::int64_t row = 0; row < rows; ++row) {
      for (const Value* input : inputs) {
        const std::int64_t length = input->shape.channels * input->channel_stride();
        to = std::copy_n(input->data + row * length, length, to);
      }
    }
  };
}

Step flatten_step(const Value& input, const Value& output) {
  if (!input.in_planes() || input.shape.pixels() == 1)
    return [&] { std::copy_n(input.data, input.size(), output.data); };
  const std::int64_t unit = output.channel_stride();
  return strided_copy(input, output,
                      {{{input.items, 1, 1},
                        {input.shape.pixels(), input.pixel_stride(), unit * input.shape.channels},
                        {input.shape.channels, input.channel_stride(), unit}}});
}

Step repeat_step(const Value& input, const Value& output) {
  const int passes = output.items / input.items;
  if (input.in_planes()) {
    const Shuffle repeat(output.shape.pixels() * output.items, 1,
                         [&](std::int64_t at, int /*term*/) { return at / passes; });
    return [&input, &output, repeat] {
      repeat.copy(planes_of(input), planes_of(output), input.shape.channels);
    };
  }
  return [&input, &output, passes] {
    const std::int64_t size = input.shape.size();
    for (int item = 0; item < output.items; ++item)
      std::copy_n(input.data + item / passes * size, size, output.data + item * size);
  };
}

Step reorder_step(const Value& input, const Value& output) {
  return strided_copy(input, output,
                      {{{input.items, input.item_stride(), output.item_stride()},
                        {input.shape.pixels(), input.pixel_stride(), output.pixel_stride()},
                        {input.shape.channels, input.channel_stride(), output.channel_stride()}}});
}

}  // namespace bnnopt::onednn::infer
