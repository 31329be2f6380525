#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "read/operators.hpp"

// What joins tensors, or takes or adds parts.
namespace bnnopt::onnx_io {

namespace {

// Filter i copies channel `places[i]`. It is zero if there is no such channel.
Conv copying(int channels, const Dims& places) {
  element_count({std::ssize(places), channels}, max_computed_size);
  Conv conv{.weights = Tensor({static_cast<int>(places.size()), 1, 1, channels})};
  for (int filter = 0; filter < std::ssize(places); ++filter) {
    const std::int64_t place = places[filter];
    if (place >= 0 && place < channels) conv.weights.row(filter)[place] = 1;
  }
  return conv;
}

// Vectors can be joined in any order of their elements, since a dense layer takes any.
Value joined_as_vectors(Draft& draft, const std::vector<Value>& parts, int axis) {
  std::vector<NodeId> nodes;
  nodes.reserve(parts.size());
  for (const Value& part : parts) nodes.push_back(draft.flattened(part).node);
  // It checks the size, so it comes before the copies.
  const NodeId joined = draft.add(Concat{}, nodes);
  std::vector<SharedArray> views;
  for (double first = 0; const Value& part : parts) {
    Array view = *part.array;
    for (double& position : view.values) position += first;
    first += static_cast<double>(view.size());
    views.push_back(share(std::move(view)));
  }
  return {share(concatenated(views, axis)), joined, parts[0].batch_axis};
}

Value concat(Call& call) {
  const Value& first = call.input(0);
  const int axis = axis_in(call.integer("axis", 1), first.rank());
  if (call.input_count() == 1) return first;
  if (first.is_constant()) {
    std::vector<SharedArray> arrays;
    arrays.reserve(call.input_count());
    for (int index = 0; index < call.input_count(); ++index) {
      static_cast<void>(call.constant(index));
      arrays.push_back(call.input(index).array);
    }
    return Value::constant(concatenated(arrays, axis));
  }
  Draft& draft = call.draft;
  const auto layout = find_layout(first, draft.shape(first),
                                  [&](const Layout& any) { return any.channel == axis; });
  std::vector<Value> parts;
  std::vector<NodeId> nodes;
  bool are_maps = true;
  for (int index = 0; index < call.input_count(); ++index) {
    const Value& part = parts.emplace_back(call.layer(index));
    if (part.batch_axis == axis || part.batch_axis != first.batch_axis)
      throw Error("it joins tensors along the batch; join them along the channels");
    nodes.push_back(part.node);
    are_maps =
        are_maps && layout && part.rank() == first.rank() &&
        find_layout(part, draft.shape(part), [&](const Layout& any) { return any == *layout; });
  }
  return layout && are_maps ? draft.view(draft.add(Concat{}, nodes), *layout, first)
                            : joined_as_vectors(draft, parts, axis);
}

// What a slice takes along one axis.
struct Range {
  std::int64_t first = 0;
  std::int64_t step = 1;
  std::int64_t count = 0;

  bool operator==(const Range&) const = default;
};

Range range_of(std::int64_t start, std::int64_t end, std::int64_t step, std::int64_t length) {
  if (step == 0) throw Error("it has a step of 0; export the model again");
  if (length == 0) return {};
  const std::int64_t backwards = step < 0 ? 1 : 0;
  const auto place = [&](std::int64_t index, std::int64_t least) {
    return std::clamp(index < 0 ? index + length : index, least, length - backwards);
  };
  const std::int64_t first = place(start, 0);
  step = std::clamp(step, -length, length);
  const std::int64_t count = (place(end, -backwards) - first + step - 1 + 2 * backwards) / step;
  return {first, step, std::max<std::int64_t>(count, 0)};
}

std::vector<Range> ranges_of(Call& call, const Dims& dims) {
  const Dims starts = call.required_integers("starts", 1);
  const Dims ends = call.required_integers("ends", 2);
  const Dims axes =
      call.integers("axes", 3).value_or(Array::counting({std::ssize(starts)}).integers());
  const Dims steps = call.integers("steps", 4).value_or(Dims(starts.size(), 1));
  if (ends.size() != starts.size() || axes.size() != starts.size() || steps.size() != starts.size())
    throw Error("its lists differ in length; export the model again");
  std::vector<Range> ranges;
  for (const std::int64_t length : dims) ranges.push_back({.count = length});
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const int axis = axis_in(axes[i], static_cast<int>(dims.size()));
    ranges[axis] = range_of(starts[i], ends[i], steps[i], dims[axis]);
  }
  return ranges;
}

// Every n-th row and column is a pool of single pixels. CIFAR ResNets have such shortcuts.
Value subsampled(Draft& draft, Value value, const std::vector<Range>& ranges) {
  const Dims dims = draft.full_dims(value);
  const auto layout = find_layout(value, draft.shape(value), [&](const Layout& any) {
    for (int axis = 0; axis < value.rank(); ++axis) {
      if (axis == any.channel) continue;
      const std::int64_t step = axis == any.y || axis == any.x ? std::abs(ranges[axis].step) : 1;
      if (ranges[axis] != range_of(0, no_limit, step, dims[axis])) return false;
    }
    return true;
  });
  if (!layout) {
    throw Error(
        "it takes a part of a layer's value, and only channels and every n-th row or column are "
        "supported; use a model without it");
  }
  if (layout->channel != Value::none) {
    const auto [first, step, count] = ranges[layout->channel];
    value = picked_channels(draft, value, layout->channel,
                            positions({count}, {step}, first).integers());
  }
  const auto along = [&](int axis) {
    return WindowAxis{.stride =
                          axis == Value::none ? 1 : window_number("step", ranges[axis].step, 1)};
  };
  const Window window{along(layout->y), along(layout->x)};
  if (window == Window{}) return value;
  return draft.view(draft.add(Pool{Reduction::max, window}, {value.node}), *layout, value);
}

Value slice(Call& call) {
  const Value& value = call.input(0);
  const std::vector<Range> ranges = ranges_of(call, call.draft.full_dims(value));
  if (!value.is_constant()) return subsampled(call.draft, call.layer(0), ranges);
  Dims dims;
  Dims strides = strides_of(value.dims());
  std::int64_t first = 0;
  for (int axis = 0; axis < value.rank(); ++axis) {
    dims.push_back(ranges[axis].count);
    first += ranges[axis].first * strides[axis];
    strides[axis] *= ranges[axis].step;
  }
  return Value::constant(picked(*value.array, positions(dims, strides, first)));
}

// The padding along each axis.
std::vector<WindowAxis> borders_of(Call& call, int rank) {
  const Dims pads = call.required_integers("pads", 1);
  const Dims axes = call.integers("axes", 3).value_or(Array::counting({rank}).integers());
  if (pads.size() != 2 * axes.size())
    throw Error("it has not two pads for each axis; export the model again");
  std::vector<WindowAxis> borders(rank);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    borders[axis_in(axes[i], rank)] = {
        .pad_before = window_number("padding", pads[i], 0),
        .pad_after = window_number("padding", pads[axes.size() + i], 0)};
  }
  return borders;
}

Value pad(Call& call) {
  Draft& draft = call.draft;
  const Value& value = call.layer(0);
  const std::vector<WindowAxis> borders = borders_of(call, value.rank());
  const std::string mode = call.text("mode", "constant");
  const double fill = call.real("value", 0, 2);
  if (std::ranges::count(borders, WindowAxis{}) == value.rank()) return value;
  if (mode != "constant" || fill != 0) {
    throw Error(
        fmt::format("it pads in the mode '{}' with the value {}; pad with zeros", mode, fill));
  }
  const auto layout = find_layout(value, draft.shape(value), [&](const Layout& any) {
    for (int axis = 0; axis < value.rank(); ++axis) {
      if (borders[axis] != WindowAxis{} && axis != any.y && axis != any.x && axis != any.channel)
        return false;
    }
    return true;
  });
  if (!layout)
    throw Error("it pads no feature map's rows, columns or channels; use a model without it");
  const auto along = [&](int axis) { return axis == Value::none ? WindowAxis{} : borders[axis]; };
  NodeId node = value.node;
  if (const WindowAxis border = along(layout->channel); border != WindowAxis{}) {
    const int channels = draft.shape(value).channels;
    const int filters = channels + border.pad_before + border.pad_after;
    node = draft.add(copying(channels, positions({filters}, {1}, -border.pad_before).integers()),
                     {node});
  }
  return draft.view(draft.add_pad(node, {along(layout->y), along(layout->x)}), *layout, value);
}

Value tile(Call& call) { return repeated(call.draft, call.layer(0), call.constant(1).integers()); }

}  // namespace

Value picked_channels(Draft& draft, const Value& value, int axis, const Dims& places) {
  const std::int64_t length = draft.full_dims(value)[axis];
  if (std::ssize(places) == length && places == Array::counting({length}).integers()) return value;
  value.require_plain();
  const Shape shape = draft.shape(value);
  const auto layout =
      find_layout(value, shape, [&](const Layout& any) { return any.channel == axis; });
  if (!layout || places.empty()) {
    throw Error(
        "it picks or repeats something other than channels, as squeeze-and-excitation or resizing "
        "do; use a model without that");
  }
  return draft.view(draft.add(copying(shape.channels, places), {value.node}), *layout, value);
}

Value repeated(Draft& draft, Value value, const Dims& counts) {
  if (std::ssize(counts) != value.rank())
    throw Error("it has not one count for each axis; export the model again");
  for (int axis = 0; axis < value.rank(); ++axis) {
    if (counts[axis] == 1) continue;
    const Dims runs{counts[axis], value.dims()[axis]};
    element_count(runs, max_computed_size);
    value = picked_channels(draft, value, axis, positions(runs, {0, 1}).integers());
  }
  return value;
}

Translators part_translators() {
  return {{"Concat", concat}, {"Pad", pad}, {"Slice", slice}, {"Tile", tile}};
}

}  // namespace bnnopt::onnx_io
