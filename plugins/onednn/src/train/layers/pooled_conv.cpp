#include "train/layers/layers.hpp"

#include <algorithm>

#include "train/kernels/quad_gradient.hpp"
#include "train/kernels/sparse_backward.hpp"
#include "train/padded_image.hpp"

namespace bnnopt::onednn {

namespace {

// What both ways to skip the pool's losers work on, one image at a time and in f32.
struct Winners {
  Winners(Recorder& recorder, const PoolChain& chain, const Parameter& weights, const Slot& input,
          const Slot& pooled_gradient, const Slot& winning_pixels)
      : layer(LayerGeometry::of(recorder.graph, chain.input)),
        padded_x(recorder, layer),
        x(input.get()),
        dy(pooled_gradient.get()),
        pixels(static_cast<std::int32_t*>(winning_pixels.get())),
        pooled_size(recorder.graph[chain.output].shape.size()),
        pooled_bytes(recorder.bytes_per_image(chain.output)),
        pooled_dy(recorder.allocate_floats(pooled_size)),
        to_floats(recorder.elementwise.to_floats),
        weight_gradient(weights.gradients()[recorder.worker], weights.size()) {
    const Tensor& bias = *recorder.graph[chain.input].bias();
    if (!bias.empty())
      bias_gradient = {recorder.team.parameter(bias).gradients()[recorder.worker],
                       bias.values().size()};
  }

  // Where the patch of the convolution's output pixel `pixel` starts in `padded_x`.
  [[nodiscard]] std::int64_t patch_start(int pixel) const {
    return padded_x.step(pixel / layer.output.width * layer.window.y.stride,
                         pixel % layer.output.width * layer.window.x.stride);
  }

  // Calls `visit(image, winning pixels)` with `padded_x` and `pooled_dy` filled.
  void for_each_image(const Run& run, const auto& visit) const {
    if (!run.accumulates) {
      std::ranges::fill(weight_gradient, 0);
      std::ranges::fill(bias_gradient, 0);
    }
    for (std::int64_t image = 0; image < run.images; ++image) {
      padded_x.read(x, image);
      to_floats(advanced(dy, image * pooled_bytes), pooled_dy, pooled_size);
      visit(image, pixels + image * pooled_size);
    }
  }

  LayerGeometry layer;
  PaddedImage padded_x;
  void* x;
  void* dy;
  const std::int32_t* pixels;
  std::int64_t pooled_size;
  std::size_t pooled_bytes;
  float* pooled_dy;
  decltype(ElementwiseKernels::to_floats) to_floats;
  std::span<float> weight_gradient;
  std::span<float> bias_gradient;
};

void record_sparse_backward(Recorder& recorder, NodeId conv, const Winners& winners,
                            const Parameter& weights) {
  const auto& [input, output, window, groups] = winners.layer;
  SparseBackward layer{.filters = output.channels,
                       .rows = window.y.size,
                       .run = window.x.size * input.channels,
                       .row_step = winners.padded_x.step(window.y.dilation, 0)};
  for (int pixel = 0; pixel < output.pixels(); ++pixel)
    layer.patch_starts.push_back(winners.patch_start(pixel));

  const NodeId source = recorder.graph[conv].inputs[0];
  const Slot dx = recorder.wants_gradient(source) ? recorder.allocate_like(source) : Slot();
  recorder.then([winners, layer, kernel = sparse_backward_kernel(), weights = weights.values(),
                 padded_dx = PaddedImage(recorder, winners.layer), dx = dx.get()](Run& run) {
    winners.for_each_image(run, [&](std::int64_t image, const std::int32_t* pixels) {
      if (dx != nullptr) std::fill_n(padded_dx.values(), padded_dx.size(), 0);
      kernel(layer, {.padded_x = winners.padded_x.values(),
                     .weights = weights,
                     .pooled_dy = winners.pooled_dy,
                     .winners = pixels,
                     .pooled_size = winners.pooled_size,
                     .weight_gradient = winners.weight_gradient.data(),
                     .bias_gradient = winners.bias_gradient.data(),
                     .padded_dx = dx != nullptr ? padded_dx.values() : nullptr});
      if (dx != nullptr) padded_dx.write(dx, image);
    });
  });
  recorder.note_kernel(conv, "backward", "sparse");
  recorder.give_gradient(source, dx);
}

void record_quad_gradient(Recorder& recorder, const PoolChain& chain, const Winners& winners) {
  const auto& [input, output, window, groups] = winners.layer;
  const PaddedImage& x = winners.padded_x;
  QuadGradient layer{.filters = output.channels,
                     .padded_size = x.size(),
                     .step_right = x.step(0, window.x.stride),
                     .step_down = x.step(window.y.stride, 0),
                     .width = output.width};
  for (int tap = 0; tap < window.taps(); ++tap) {
    const std::int64_t start = x.step(tap / window.x.size * window.y.dilation, tap % window.x.size);
    for (int channel = 0; channel < input.channels; ++channel)
      layer.tap_offsets.push_back(start + channel);
  }
  const Shape pooled = recorder.graph[chain.output].shape;
  for (int pixel = 0; pixel < pooled.pixels(); ++pixel) {
    const int first = 2 * (pixel / pooled.width * output.width + pixel % pooled.width);
    layer.pooled_pixels.push_back({first, winners.patch_start(first)});
  }
  recorder.then([winners, layer, kernel = quad_gradient_kernel(),
                 scratch = recorder.allocate_floats(layer.scratch_size())](Run& run) {
    winners.for_each_image(run, [&](std::int64_t /*image*/, const std::int32_t* pixels) {
      kernel(layer, {.padded_x = winners.padded_x.values(),
                     .pooled_dy = winners.pooled_dy,
                     .winners = pixels,
                     .weight_gradient = winners.weight_gradient.data(),
                     .bias_gradient = winners.bias_gradient.data(),
                     .scratch = scratch});
    });
  });
  recorder.note_kernel(chain.input, "backward weights", "quads");
}

bool pools_quads(const Graph& graph, const PoolChain& chain) {
  return std::get<Pool>(graph[chain.pool].op).window == Window::valid(2, 2) &&
         quad_gradient_kernel() != nullptr;
}

}  // namespace

bool has_sparse_gradient(const Recorder& recorder, const PoolChain& chain) {
  const Graph& graph = recorder.graph;
  const auto* conv = graph[chain.input].as<Conv>();
  if (conv == nullptr || conv->groups > 1 || conv->window.x.dilation > 1 ||
      recorder.team.interleave > 1)
    return false;
  return pools_quads(graph, chain) ||
         graph[chain.input].shape.pixels() >= 9 * graph[chain.output].shape.pixels();
}

void record_pooled_conv(Recorder& recorder, const PoolChain& chain) {
  const NodeId conv = chain.input;
  const NodeId input = recorder.graph[conv].inputs[0];
  const bool quads = pools_quads(recorder.graph, chain);
  const Tensor& tensor = *recorder.graph[conv].weights();
  const Layout stored = LayerGeometry::of(recorder.graph, conv).stored_weights();
  const Layout filters_last({tensor.dim(0), tensor.dim(3), tensor.dim(1), tensor.dim(2)},
                            dnnl::memory::data_type::f32, dnnl::memory::format_tag::hwio);
  Parameter& weights = recorder.team.parameter(tensor, stored, quads ? filters_last : stored);
  const Slot pixels = record_max_pool_forward(
      recorder, chain, record_linear_forward(recorder, conv, weights, false));
  recorder.on_backward(conv, [=, &recorder, &weights, x = recorder.value(input)] {
    const Slot dy = recorder.take_gradient(chain.output);
    const Winners winners(recorder, chain, weights, x, dy, pixels);
    if (!quads) {
      record_sparse_backward(recorder, conv, winners, weights);
      return;
    }
    record_quad_gradient(recorder, chain, winners);
    if (recorder.wants_gradient(input))
      record_input_gradient(recorder, conv, weights,
                            record_max_pool_backward(recorder, chain, dy, pixels));
  });
}

}  // namespace bnnopt::onednn
