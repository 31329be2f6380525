#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "read/operators.hpp"

// Convolutions and pools.
namespace bnnopt::onnx_io {

namespace {

// ONNX's windows take [batch, channels, ...]. One axis is a map of one row or one column.
Layout map_layout(Draft& draft, const Value& value) {
  const Dims& dims = value.dims();
  if (value.rank() != 3 && value.rank() != 4) {
    throw Error(
        fmt::format("its input is {}; use windows of one or two dimensions", text_of(dims)));
  }
  const auto layout = find_layout(value, draft.shape(value), [&](const Layout& any) {
    const auto [low, high] = std::minmax(any.y, any.x);
    return any.channel == 1 && high == value.rank() - 1 && low == (high == 3 ? 2 : Value::none);
  });
  if (layout) return *layout;
  draft.wanted_map = Shape{static_cast<int>(value.rank() == 4 ? dims[2] : 1),
                           static_cast<int>(dims.back()), static_cast<int>(dims[1])};
  throw Error(fmt::format(
      "its input of {} is no feature map as a layer made it, but rearranged or changed pixel by "
      "pixel; use a model without that",
      text_of(dims)));
}

Dims list_of(Call& call, const std::string& name, std::size_t size, std::int64_t fallback) {
  Dims list = call.integers(name).value_or(Dims(size, fallback));
  if (list.size() != size)
    throw Error(fmt::format("its '{}' needs {} numbers; export the model again", name, size));
  return list;
}

WindowAxis auto_padded(WindowAxis axis, const std::string& mode, int length) {
  if (mode == "NOTSET" || mode.empty()) return axis;
  if (mode != "VALID" && mode != "SAME_UPPER" && mode != "SAME_LOWER")
    throw Error(fmt::format("its auto_pad '{}' is unknown; export the model with pads", mode));
  const int last_start = (length - 1) / axis.stride * axis.stride;
  const int total = mode == "VALID" ? 0 : std::max(0, last_start + axis.extent() - length);
  const int before = mode == "SAME_LOWER" ? total - total / 2 : total / 2;
  if (axis.pad_before + axis.pad_after > 0 &&
      (axis.pad_before != before || axis.pad_after != total - before))
    throw Error("its pads contradict its auto_pad; export the model with only one of them");
  axis.pad_before = before;
  axis.pad_after = total - before;
  return axis;
}

Window window_of(Call& call, const Value& value, const Layout& layout, const Dims& kernel) {
  const std::size_t axes = value.rank() - 2;
  if (kernel.size() != axes || call.integers("kernel_shape").value_or(kernel) != kernel)
    throw Error("its kernel_shape fits neither its input nor its weights; export the model again");
  const Dims strides = list_of(call, "strides", axes, 1);
  const Dims dilations = list_of(call, "dilations", axes, 1);
  const Dims pads = list_of(call, "pads", 2 * axes, 0);
  const std::string mode = call.text("auto_pad", "NOTSET");
  const auto along = [&](int axis) -> WindowAxis {
    if (axis == Value::none) return {};
    const int at = axis - 2;
    return auto_padded(
        {window_number("kernel", kernel[at], 1), window_number("stride", strides[at], 1),
         window_number("dilation", dilations[at], 1), window_number("padding", pads[at], 0),
         window_number("padding", pads[axes + at], 0)},
        mode, static_cast<int>(value.dims()[axis]));
  };
  return {along(layout.y), along(layout.x)};
}

Value conv(Call& call) {
  const Value& value = call.layer(0);
  const Layout layout = map_layout(call.draft, value);
  const Array& weights = call.constant(1);
  if (weights.rank() != value.rank())
    throw Error("its weights and its input differ in rank; export the model again");
  Conv op{
      .window = window_of(call, value, layout, Dims(weights.dims.begin() + 2, weights.dims.end())),
      .groups = window_number("group", call.integer("group", 1), 1)};
  Dims order{0, layout.y, layout.x, 1};
  std::erase(order, Value::none);
  Array kernels = transposed(weights, order);
  kernels.dims = {weights.dims[0], op.window.y.size, op.window.x.size, weights.dims[1]};
  op.weights = kernels.tensor();
  if (call.has_input(2)) op.bias = call.constant(2).tensor();
  return call.draft.view(call.draft.add(std::move(op), {value.node}), layout, value);
}

// Padded so that a last, partial window fits, unless that would start beyond the input.
WindowAxis rounded_up(WindowAxis axis, int length) {
  const int room = length + axis.pad_before + axis.pad_after - axis.extent();
  const int last_start = (room + axis.stride - 1) / axis.stride * axis.stride;
  if (last_start < length + axis.pad_before) axis.pad_after += std::max(0, last_start - room);
  return axis;
}

Value pool(Call& call, Reduction reduction) {
  Draft& draft = call.draft;
  const Value& value = call.layer(0);
  const Layout layout = map_layout(draft, value);
  const Window given = window_of(call, value, layout, call.required_integers("kernel_shape"));
  Pool op{reduction, given};
  if (reduction == Reduction::average) {
    op.counts_padding = call.flag("count_include_pad");
  } else {
    // It orders only the indices.
    call.allow("storage_order");
  }
  if (call.flag("ceil_mode")) {
    const Shape input = draft.shape(value);
    op.window = {rounded_up(given.y, input.height), rounded_up(given.x, input.width)};
    if (op.window != given && call.text("auto_pad", "") == "VALID") {
      throw Error(
          "runtimes disagree on the size that ceil_mode gives with auto_pad VALID; export the "
          "model with pads");
    }
  }
  // PyTorch writes one for an adaptive pool that has nothing to do.
  if (op.window == Window{}) return value;
  NodeId source = value.node;
  if (op.counts_padding && op.window != given) {
    // The given padding counts, and what ceil_mode adds does not.
    source = draft.add_pad(source, given);
    op.counts_padding = false;
    op.window.y.pad_before = op.window.x.pad_before = 0;
    op.window.y.pad_after -= given.y.pad_after;
    op.window.x.pad_after -= given.x.pad_after;
  }
  return draft.view(draft.add(op, {source}), layout, value);
}

}  // namespace

int window_number(std::string_view what, std::int64_t number, int least) {
  constexpr int most = 1 << 15;
  if (number < least || number > most)
    throw Error(fmt::format("its {} is {}; use {} to {}", what, number, least, most));
  return static_cast<int>(number);
}

Translators window_translators() {
  return {{"AveragePool", [](Call& call) { return pool(call, Reduction::average); }},
          {"Conv", conv},
          {"MaxPool", [](Call& call) { return pool(call, Reduction::max); }}};
}

}  // namespace bnnopt::onnx_io
