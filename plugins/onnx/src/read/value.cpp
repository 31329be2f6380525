#include "read/value.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bnnopt/base/error.hpp"

namespace bnnopt::onnx_io {

void Value::require_plain() const {
  if (form == Form::plain) return;
  if (form == Form::formula || !curves.empty()) {
    throw Error(fmt::format(
        "it depends on the {}, which is no part of a supported activation; use one of those in "
        "docs/onnx.md",
        origin));
  }
  throw Error(fmt::format(
      "it depends on the {}, which is supported only in a final softmax; export the model up to "
      "its logits",
      origin));
}

Array Layout::view(const Shape& shape, int rank) const {
  Dims dims(rank, 1);
  Dims strides(rank, 0);
  const Dims lengths{shape.height, shape.width, shape.channels};
  const Dims steps = strides_of(lengths);
  for (std::size_t role = 0; const int axis : {y, x, channel}) {
    if (axis != Value::none) {
      dims[axis] = lengths[role];
      strides[axis] = steps[role];
    }
    ++role;
  }
  element_count(dims, max_computed_size);
  return positions(dims, strides);
}

std::optional<Layout> find_layout(const Value& value, const Shape& shape,
                                  const std::function<bool(const Layout&)>& suits) {
  const auto axes_of = [&](int length) {
    std::vector<int> axes;
    for (int axis = 0; axis < value.rank(); ++axis) {
      if (value.dims()[axis] == length && axis != value.batch_axis) axes.push_back(axis);
    }
    // The first is the batch's even where that is fixed at 1.
    if (!axes.empty() && axes.front() == 0) std::ranges::rotate(axes, axes.begin() + 1);
    if (length == 1) axes.push_back(Value::none);
    return axes;
  };
  const auto clash = [](int one, int other) { return one == other && one != Value::none; };
  for (const int channel : axes_of(shape.channels)) {
    for (const int y : axes_of(shape.height)) {
      for (const int x : axes_of(shape.width)) {
        const Layout layout{y, x, channel};
        if (clash(y, x) || clash(y, channel) || clash(x, channel) || !suits(layout)) continue;
        if (layout.view(shape, value.rank()).values == value.array->values) return layout;
      }
    }
  }
  return {};
}

Value transposed(Value value, const Dims& order) {
  value.array = share(transposed(*value.array, order));
  if (value.batch_axis != Value::none)
    value.batch_axis = static_cast<int>(std::ranges::find(order, value.batch_axis) - order.begin());
  return value;
}

}  // namespace bnnopt::onnx_io
