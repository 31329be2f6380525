#include "train/layers/swapped_gradient.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "common/layer_geometry.hpp"

namespace bnnopt::onednn {

namespace {

using Tag = dnnl::memory::format_tag;
using Type = dnnl::memory::data_type;

// One axis of the swapped convolution.
struct SwappedAxis {
  // The input positions that it reads.
  std::vector<int> positions;
  WindowAxis window;
};

SwappedAxis swap_axis(const WindowAxis& axis, int inputs, int outputs) {
  // A single tap skips positions for good, so the copy can leave them out.
  const int step = axis.size == 1 && axis.pad_before == 0 ? axis.stride : 1;
  const int last = axis.source(outputs - 1, axis.size - 1);
  SwappedAxis swapped{.window = {.size = outputs,
                                 .stride = axis.dilation,
                                 .dilation = axis.stride / step,
                                 .pad_before = axis.pad_before}};
  for (int position = 0; position <= std::min(last, inputs - 1); position += step)
    swapped.positions.push_back(position);
  swapped.window.pad_after = last / step + 1 - static_cast<int>(swapped.positions.size());
  return swapped;
}

ImagePairs pairs_of(const Team& team, const Shape& shape, const std::vector<int>& rows,
                    const std::vector<int>& columns) {
  ImagePairs values{.channels = shape.channels};
  for (std::int64_t image = 0; image < team.run_size; ++image) {
    const std::int64_t place = image % team.interleave;
    values.image_offsets.push_back((image - place) * shape.size() + place * shape.channels);
  }
  for (const std::int64_t y : rows) {
    for (const int x : columns)
      values.pixel_offsets.push_back((y * shape.width + x) * team.interleave * shape.channels);
  }
  return values;
}

std::vector<int> up_to(int count) {
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace

std::optional<SwappedGradient> SwappedGradient::choose(const Team& team, NodeId layer) {
  // The input's channels take the place of a row of pixels, and a short row is slow.
  constexpr int min_channels = 8;
  // It reads both operands once per tap, which is quick only from the cache.
  constexpr std::int64_t max_elements = 4 << 20;
  const Node& node = team.graph[layer];
  const auto [input, output, window, groups] = LayerGeometry::of(team.graph, layer);
  const auto starts_inside = [](const WindowAxis& axis, int outputs) {
    return axis.pad_before < outputs;
  };
  if (team.interleave == 1 || team.run_size % ImagePairs::image_step != 0 ||
      node.as<Conv>() == nullptr || !node.bias()->empty() || input.channels < min_channels ||
      (window.taps() > 1 && (input.size() + output.size()) * team.run_size > max_elements) ||
      !starts_inside(window.y, output.height) || !starts_inside(window.x, output.width)) {
    return std::nullopt;
  }

  const SwappedAxis y = swap_axis(window.y, input.height, output.height);
  const SwappedAxis x = swap_axis(window.x, input.width, output.width);
  using Dims = dnnl::memory::dims;
  const Dims filter{output.channels, team.run_size, output.height, output.width, 1};
  SwappedGradient result;
  result.choice_ = describe_forward<dnnl::convolution_forward>(
      team.engine, own_scratchpad(), dnnl::prop_kind::forward_inference,
      dnnl::algorithm::convolution_direct,
      Layout({1, team.run_size, std::ssize(y.positions), std::ssize(x.positions), input.channels},
             Type::bf16, Tag::ndhwc),
      Layout(filter, Type::bf16, Tag::any),
      Layout({1, output.channels, window.y.size, window.x.size, input.channels}, Type::f32,
             Tag::ndhwc),
      Dims{y.window.stride, x.window.stride, 1},
      Dims{y.window.dilation - 1, x.window.dilation - 1, 0},
      Dims{y.window.pad_before, x.window.pad_before, 0},
      Dims{y.window.pad_after, x.window.pad_after, 0});

  constexpr std::array blocks{std::pair(16, Tag::OdhwI16o2i), std::pair(32, Tag::OdhwI32o2i),
                              std::pair(48, Tag::OdhwI48o2i), std::pair(64, Tag::OdhwI64o2i)};
  for (const auto& [block, tag] : blocks) {
    if (result.choice_.weights_desc() == Layout(filter, Type::bf16, tag))
      result.filter_block_ = block;
  }
  if (result.filter_block_ == 0) return std::nullopt;
  result.layer_ = layer;
  result.layout_ = Layout({output.channels, input.channels, window.y.size, window.x.size, 1},
                          Type::f32, Tag::dhwio);
  result.x_ = pairs_of(team, input, y.positions, x.positions);
  result.dy_ = pairs_of(team, output, up_to(output.height), up_to(output.width));
  return result;
}

void SwappedGradient::record(Recorder& recorder, const Slot& x, const Slot& dy,
                             float* gradient) const {
  const Slot source = recorder.allocate(choice_.src_desc().get_size());
  const Slot filter = recorder.allocate(choice_.weights_desc().get_size());
  const Slot scratchpad = recorder.allocate(choice_.scratchpad_desc().get_size());
  recorder.then([kernels = image_pair_kernels(), *this, x = x.get(), dy = dy.get(),
                 source = source.get(), filter = filter.get()](Run& /*run*/) {
    kernels.channel_blocks(dy_, filter_block_, dy, filter);
    kernels.images_last(x_, x, source);
  });
  recorder.then(
      BoundPrimitive(dnnl::convolution_forward(choice_), recorder.team.engine,
                     {{DNNL_ARG_SRC, choice_.src_desc(), source.get()},
                      {DNNL_ARG_WEIGHTS, choice_.weights_desc(), filter.get()},
                      {DNNL_ARG_DST, choice_.dst_desc(), gradient},
                      {DNNL_ARG_SCRATCHPAD, choice_.scratchpad_desc(), scratchpad.get()}}));
  recorder.note_kernel(layer_, "backward weights, swapped", choice_.impl_info_str());
}

}  // namespace bnnopt::onednn
