#include "bnnopt/ir/ops/batch_norm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

namespace {

BatchNorm::Affine normalizing(const BatchNorm& op, int channel, double mean, double variance) {
  const double factor = op.scale[channel] / std::sqrt(variance + op.epsilon);
  return {factor, op.shift[channel] - mean * factor};
}

BatchNorm::Affine batch_affine(const BatchNorm& op, const Values& input, int channel) {
  const auto count = static_cast<double>(input.images * input.shape.pixels());
  double mean = 0;
  double variance = 0;
  for (std::size_t i = channel; i < input.data.size(); i += input.shape.channels) {
    mean += input.data[i] / count;
  }
  for (std::size_t i = channel; i < input.data.size(); i += input.shape.channels) {
    variance += (input.data[i] - mean) * (input.data[i] - mean) / count;
  }
  return normalizing(op, channel, mean, variance);
}

}  // namespace

BatchNorm BatchNorm::identity(int channels) {
  const Tensor zeros({channels});
  const Tensor ones({channels}, 1);
  return {.scale = ones, .shift = zeros, .mean = zeros, .variance = ones};
}

BatchNorm::Affine BatchNorm::affine(int channel) const {
  return normalizing(*this, channel, mean[channel], variance[channel]);
}

Shape BatchNorm::output_shape(std::span<const Shape> inputs) const {
  const Shape shape = only_input(inputs);
  for (const Tensor* tensor : {&scale, &shift, &mean, &variance}) {
    if (tensor->dims() != std::vector{shape.channels}) {
      throw Error(fmt::format("its input has {} channels, but one of its tensors has {} values",
                              shape.channels, tensor->size()));
    }
  }
  if (!(epsilon > 0) || std::ranges::min(variance.values()) < 0) {
    throw Error("its epsilon must be positive, and no variance negative");
  }
  return shape;
}

void BatchNorm::forward(const KernelCall& call) const {
  const Values& input = *call.inputs[0];
  const int channels = input.shape.channels;
  std::vector<Affine> maps(channels);
  for (int channel = 0; channel < channels; ++channel) {
    maps[channel] = call.pass.training ? batch_affine(*this, input, channel) : affine(channel);
  }
  for (std::size_t pixel = 0; pixel < input.data.size(); pixel += channels) {
    for (int channel = 0; channel < channels; ++channel) {
      call.output.data[pixel + channel] =
          input.data[pixel + channel] * maps[channel].factor + maps[channel].offset;
    }
  }
}

void BatchNorm::keep_channels(const KeptChannels& kept) {
  for (Tensor* tensor : {&scale, &shift, &mean, &variance})
    *tensor = tensor->select(0, kept.output);
}

}  // namespace bnnopt
