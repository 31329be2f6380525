#include "read/draft.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "bnnopt/base/error.hpp"

namespace bnnopt::onnx_io {

namespace {

// Nothing if `numbers` differ within a channel.
std::optional<std::vector<double>> per_channel(const Value& value, int channels,
                                               const Array& numbers) {
  const Array spread = broadcast(numbers, value.dims());
  std::vector<double> result(channels);
  const auto channel_at = [&](std::int64_t at) {
    return static_cast<std::int64_t>(value.array->values[at]) % channels;
  };
  for (std::int64_t at = 0; at < spread.size(); ++at) result[channel_at(at)] = spread.values[at];
  for (std::int64_t at = 0; at < spread.size(); ++at) {
    if (result[channel_at(at)] != spread.values[at]) return {};
  }
  return result;
}

}  // namespace

Affine Affine::uniform(int channels, double scale, double offset) {
  return {std::vector(channels, scale), std::vector(channels, offset)};
}

Conv Affine::as_conv() const {
  const std::int64_t channels = std::ssize(scale);
  Conv conv{.groups = static_cast<int>(channels),
            .weights = Array{{channels, 1, 1, 1}, scale}.tensor()};
  if (std::ranges::count(offset, 0) < channels) conv.bias = Array{{channels}, offset}.tensor();
  return conv;
}

Dims Draft::full_dims(const Value& value) const {
  Dims dims = value.dims();
  if (value.batch_axis != Value::none) dims[value.batch_axis] = batch;
  return dims;
}

NodeId Draft::add(Op op, std::vector<NodeId> inputs) {
  // Checked here, so that a message names the ONNX node and no layer that the user never saw.
  std::vector<Shape> shapes;
  shapes.reserve(inputs.size());
  for (const NodeId input : inputs) shapes.push_back(graph[input].shape);
  const Shape made = std::visit([&](const auto& any) { return any.output_shape(shapes); }, op);
  element_count({made.height, made.width, made.channels}, max_computed_size);
  return graph.add(std::to_string(graph.size()), std::move(op), std::move(inputs));
}

NodeId Draft::add_step(NodeId input, Affine step) {
  const NodeId id = add(step.as_conv(), {input});
  steps[id] = std::move(step);
  return id;
}

NodeId Draft::add_pad(NodeId input, const Window& border) {
  Conv conv = Affine::uniform(graph[input].shape.channels, 1, 0).as_conv();
  conv.window = {{.pad_before = border.y.pad_before, .pad_after = border.y.pad_after},
                 {.pad_before = border.x.pad_before, .pad_after = border.x.pad_after}};
  if (conv.window == Window{}) return input;
  return pads.emplace_back(add(std::move(conv), {input}));
}

Value Draft::view(NodeId layer, const Layout& layout, const Value& like) const {
  return {share(layout.view(graph[layer].shape, like.rank())), layer, like.batch_axis};
}

Value Draft::flattened(const Value& value) {
  return shape(value).pixels() == 1 ? value : value.of(add(Flatten{}, {value.node}));
}

std::pair<Value, std::vector<double>> Draft::by_channel(const Value& value, const Array& numbers) {
  for (const bool flattens : {false, true}) {
    const Value view = flattens ? flattened(value) : value;
    if (auto found = per_channel(view, shape(view).channels, numbers)) return {view, *found};
  }
  throw Error("its constants are not numbers; check that training did not diverge");
}

Value Draft::reshaped(Value value, Dims dims) const {
  const Dims old = full_dims(value);
  if (element_count(dims) != element_count(old)) {
    throw Error(fmt::format("its input of {}{} cannot become {}; export the model again",
                            text_of(value.dims()), value.is_constant() ? "" : " per image",
                            text_of(dims)));
  }
  if (value.batch_axis != Value::none) {
    // The images must lie as far apart as before.
    const std::int64_t stride = strides_of(old)[value.batch_axis];
    const Dims strides = strides_of(dims);
    int axis = 0;
    while (axis < std::ssize(dims) && (dims[axis] != batch || strides[axis] != stride)) ++axis;
    if (axis == std::ssize(dims))
      throw Error("it merges or splits the batch axis; give each image a row of its own");
    value.batch_axis = axis;
    dims[axis] = 1;
  }
  if (dims != value.dims())
    value.array = share({std::move(dims), value.array->values, value.array->integer});
  return value;
}

}  // namespace bnnopt::onnx_io
