#include "train/layers/layers.hpp"

#include <algorithm>

#include "common/layer_geometry.hpp"
#include "train/kernels/sparse_backward.hpp"

namespace bnnopt::onednn {

namespace {

// Runs `SparseBackward` on each image of a run, in padded f32 copies.
class SparseGradient {
 public:
  SparseGradient(Recorder& recorder, const PoolChain& chain, const Parameter& weights, void* x,
                 void* dy, void* winners, void* dx)
      : convert_(recorder.elementwise),
        element_size_(size_of(recorder.team.element)),
        x_(x),
        dy_(dy),
        dx_(dx) {
    const auto [input, output, window, groups] = LayerGeometry::of(recorder.graph, chain.input);
    input_ = input;
    // The gap takes what a conversion writes past the end of a row.
    padded_row_ =
        (input.width + window.x.pad_before + window.x.pad_after) * input.channels + max_lanes;
    padded_size_ = (input.height + window.y.pad_before + window.y.pad_after) * padded_row_;
    origin_ = window.y.pad_before * padded_row_ + window.x.pad_before * input.channels;
    layer_ = {.filters = output.channels,
              .rows = window.y.size,
              .run = window.x.size * input.channels,
              .row_step = window.y.dilation * padded_row_};
    for (int pixel = 0; pixel < output.pixels(); ++pixel) {
      layer_.patch_starts.push_back(pixel / output.width * window.y.stride * padded_row_ +
                                    pixel % output.width * window.x.stride * input.channels);
    }
    const Tensor& bias = *recorder.graph[chain.input].bias();
    const std::int64_t pooled_size = recorder.graph[chain.output].shape.size();
    padded_x_ = recorder.allocate_floats(padded_size_);
    pooled_dy_ = recorder.allocate_floats(pooled_size);
    arrays_ = {.padded_x = padded_x_,
               .weights = weights.values(),
               .pooled_dy = pooled_dy_,
               .winners = static_cast<std::int32_t*>(winners),
               .pooled_size = pooled_size,
               .weight_gradient = weights.gradients()[recorder.worker],
               .bias_gradient = bias.empty()
                                    ? nullptr
                                    : recorder.team.parameter(bias).gradients()[recorder.worker],
               .padded_dx = dx == nullptr ? nullptr : recorder.allocate_floats(padded_size_)};
  }

  void operator()(const Run& run) const {
    SparseBackward::Arrays arrays = arrays_;
    if (!run.accumulates) {
      std::fill_n(arrays.weight_gradient, layer_.filters * layer_.rows * layer_.run, 0);
      if (arrays.bias_gradient != nullptr) std::fill_n(arrays.bias_gradient, layer_.filters, 0);
    }
    const std::int64_t row = std::int64_t{input_.width} * input_.channels;
    for (std::int64_t image = 0; image < run.images;
         ++image, arrays.winners += arrays.pooled_size) {
      const auto row_of = [&](void* values, int y) {
        return advanced(values, (image * input_.height + y) * row * element_size_);
      };
      for (int y = 0; y < input_.height; ++y) {
        float* padded = padded_x_ + origin_ + y * padded_row_;
        convert_.to_floats(row_of(x_, y), padded, row);
        std::fill_n(padded + row, max_lanes, 0);
      }
      convert_.to_floats(advanced(dy_, image * arrays.pooled_size * element_size_), pooled_dy_,
                         arrays.pooled_size);
      if (dx_ != nullptr) std::fill_n(arrays.padded_dx, padded_size_, 0);
      kernel_(layer_, arrays);
      for (int y = 0; dx_ != nullptr && y < input_.height; ++y) {
        convert_.from_floats(arrays.padded_dx + origin_ + y * padded_row_, row_of(dx_, y), row);
      }
    }
  }

 private:
  ElementwiseKernels convert_;
  SparseBackwardKernel kernel_ = sparse_backward_kernel();
  SparseBackward layer_;
  SparseBackward::Arrays arrays_{};
  Shape input_;
  std::size_t element_size_;
  std::int64_t padded_row_;
  std::int64_t padded_size_;
  std::int64_t origin_;
  void* x_;
  void* dy_;
  void* dx_;
  float* padded_x_;
  float* pooled_dy_;
};

}  // namespace

bool has_sparse_gradient(const Recorder& recorder, const PoolChain& chain) {
  const auto* conv = recorder.graph[chain.input].as<Conv>();
  if (conv == nullptr || conv->groups > 1 || conv->window.x.dilation > 1) return false;
  return recorder.graph[chain.input].shape.pixels() >=
         9 * recorder.graph[chain.output].shape.pixels();
}

void record_pooled_conv(Recorder& recorder, const PoolChain& chain) {
  const NodeId conv = chain.input;
  const NodeId input = recorder.graph[conv].inputs[0];
  const Layout stored = LayerGeometry::of(recorder.graph, conv).stored_weights();
  Parameter& weights = recorder.team.parameter(*recorder.graph[conv].weights(), stored, stored);
  const Slot winners = record_max_pool_forward(
      recorder, chain, record_linear_forward(recorder, conv, weights, false));
  recorder.on_backward(conv, [=, &recorder, &weights, x = recorder.value(input)] {
    const Slot dy = recorder.take_gradient(chain.output);
    const Slot dx = recorder.wants_gradient(input) ? recorder.allocate_like(input) : Slot();
    recorder.then(
        SparseGradient(recorder, chain, weights, x.get(), dy.get(), winners.get(), dx.get()));
    recorder.note_kernel(conv, "backward", "sparse");
    recorder.give_gradient(input, dx);
  });
}

}  // namespace bnnopt::onednn
