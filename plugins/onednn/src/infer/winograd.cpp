#include "infer/winograd.hpp"

#include <algorithm>

#include "common/threads.hpp"
#include "infer/shuffle.hpp"

namespace bnnopt::onednn::infer {

namespace {

int whole_vectors(int filters) { return static_cast<int>(round_up(filters, vector_lanes())); }

// G w Gᵀ for each filter and channel, with zero filters up to a whole vector.
Tensor transform(const Tensor& weights) {
  constexpr std::array<std::array<float, 3>, 4> g{
      {{1, 0, 0}, {0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}, {0, 0, 1}}};
  const std::size_t channels = weights.dim(3);
  Tensor result({winograd_products, whole_vectors(weights.dim(0)), weights.dim(3)});
  for (int filter = 0; filter < weights.dim(0); ++filter) {
    for (int product = 0; product < winograd_products; ++product) {
      float* sums = &result.row(product)[filter * channels];
      for (int tap = 0; tap < 9; ++tap) {
        const float factor = g[product / 4][tap / 3] * g[product % 4][tap % 3];
        if (factor == 0) continue;
        const float* source = &weights.row(filter)[tap * channels];
        for (std::size_t channel = 0; channel < channels; ++channel)
          sums[channel] += factor * source[channel];
      }
    }
  }
  return result;
}

// An odd number of cache lines, so that the 16 matrices do not compete for the same few sets.
std::int64_t matrix_stride(std::int64_t tiles, int channels) {
  return (divide_up(tiles * channels + max_lanes, max_lanes) | 1) * max_lanes;
}

}  // namespace

bool Winograd::suits(int items) const {
  // With fewer channels the transforms cost more than they save, and with fewer tiles the reading
  // of the larger weights does.
  constexpr int min_channels = 20;
  constexpr int min_tiles = 8;
  const auto is_plain = [](const WindowAxis& axis) {
    return axis.size == 3 && axis.stride == 1 && axis.dilation == 1;
  };
  const std::int64_t tiles = count_tiles(items);
  return geometry_.groups == 1 && is_plain(geometry_.window.y) && is_plain(geometry_.window.x) &&
         std::min(geometry_.input.channels, geometry_.output.channels) >= min_channels &&
         tiles >= min_tiles && 3 * tiles <= items * geometry_.output.pixels();
}

Layer::Kernel Winograd::make_kernel(const LayerCall& call, Workspace& workspace) {
  // So few at a time that factors and products stay in the core's cache.
  constexpr int max_block = 64;
  const int channels = geometry_.input.channels;
  const int filters = whole_vectors(geometry_.output.channels);
  const std::int64_t tiles = count_tiles(call.output->items);
  const int threads = threads_for(tiles * channels * filters, workspace);
  const std::int64_t blocks = round_up(divide_up(tiles, max_block), threads);
  const auto block = static_cast<int>(divide_up(tiles, blocks));

  const ThreadLimit alone(1);
  constexpr auto f32 = dnnl::memory::data_type::f32;
  const LayerGeometry matrix{.input = {1, block, channels}, .output = {1, block, filters}};
  const auto choice = describe_forward<dnnl::convolution_forward>(
      engine_, own_scratchpad(), dnnl::prop_kind::forward_inference,
      dnnl::algorithm::convolution_direct, channels_last(1, matrix.input, f32),
      matrix.any_weights(f32), channels_last(1, matrix.output, f32), matrix.strides(),
      matrix.dilations(), matrix.padding_before(), matrix.padding_after());
  std::vector<Primitive> multipliers;
  multipliers.reserve(threads);
  for (int worker = 0; worker < threads; ++worker) multipliers.emplace_back(choice, 1);

  const std::int64_t factor_stride = matrix_stride(block, channels);
  const std::int64_t product_stride = matrix_stride(block, filters);
  const std::int64_t room =
      winograd_products * (factor_stride + product_stride) +
      round_up(multipliers[0].scratchpad_bytes() / sizeof(float) + 1, max_lanes);
  workspace.reserve(threads * room * sizeof(float));
  std::vector<float> bias(filters);
  std::ranges::copy(node_.bias()->values(), bias.begin());

  const auto step = [=, &workspace, window = geometry_.window, kernels = winograd_kernels(),
                     zeros = std::vector<float>(channels + max_lanes),
                     weights = weights_in(choice.weights_desc(), matrix.stored_weights())] {
    for_each_worker(threads, [&](int worker) {
      const TileMatrices factors{workspace.scratch + worker * room, factor_stride};
      const TileMatrices products{factors.data + winograd_products * factor_stride, product_stride};
      const std::int64_t share = blocks / threads * block;
      const std::int64_t end = std::min(tiles, (worker + 1) * share);
      for (std::int64_t first = worker * share; first < end; first += block) {
        const Tiles some{call, window.y.pad_before, window.x.pad_before, first,
                         static_cast<int>(std::min<std::int64_t>(block, end - first))};
        kernels.split(some, zeros.data(), factors);
        for (int product = 0; product < winograd_products; ++product) {
          multipliers[worker].bind(DNNL_ARG_WEIGHTS, weights[product]);
          multipliers[worker](factors.data + product * factor_stride,
                              products.data + product * product_stride,
                              products.data + winograd_products * product_stride);
        }
        kernels.join(some, products, bias.data());
      }
    });
  };
  return {step, "winograd on " + multipliers[0].name()};
}

std::int64_t Winograd::count_tiles(int items) const {
  return std::int64_t{items} * divide_up(geometry_.output.height, 2) *
         divide_up(geometry_.output.width, 2);
}

std::vector<const void*> Winograd::weights_in(const Layout& layout, const Layout& stored) {
  std::call_once(transformed_once_, [&] { transformed_ = transform(*node_.weights()); });
  std::vector<const void*> matrices(winograd_products);
  for (int product = 0; product < winograd_products; ++product) {
    matrices[product] =
        weights_[product].get(layout, stored, transformed_.row(product).data(), engine_);
  }
  return matrices;
}

}  // namespace bnnopt::onednn::infer
