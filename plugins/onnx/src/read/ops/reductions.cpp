#include <algorithm>
#include <set>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "read/operators.hpp"

// What reduces along axes: pools over whole rows and columns, and a softmax over the classes.
namespace bnnopt::onnx_io {

namespace {

struct Reducing {
  std::set<int> axes;
  bool keeps_dims = true;

  [[nodiscard]] Dims dims_of(const Value& value, bool keep) const {
    Dims dims;
    for (int axis = 0; axis < value.rank(); ++axis) {
      if (keep || !axes.contains(axis))
        dims.push_back(axes.contains(axis) ? 1 : value.dims()[axis]);
    }
    return dims;
  }

  // For each element of `value`, the element of the result that it goes into.
  [[nodiscard]] Dims targets(const Value& value) const {
    return broadcast(Array::counting(dims_of(value, true)), value.dims()).integers();
  }

  [[nodiscard]] bool covers_image(const Value& value) const {
    return element_count(dims_of(value, true)) == 1;
  }

  // `value` with `values` as its reduced array.
  [[nodiscard]] Value result(Value value, std::vector<double> values) const {
    value.array = share({dims_of(value, keeps_dims), std::move(values), value.array->integer});
    if (!keeps_dims && value.batch_axis != Value::none)
      value.batch_axis -=
          static_cast<int>(std::distance(axes.begin(), axes.lower_bound(value.batch_axis)));
    return value;
  }
};

std::set<int> axes_from(int first, int rank) {
  std::set<int> axes;
  for (int axis = first; axis < rank; ++axis) axes.insert(axis);
  return axes;
}

void require_separate_images(const Value& value, const Reducing& how) {
  if (how.axes.contains(value.batch_axis))
    throw Error("it runs along the batch and so mixes images; give it another axis");
}

Reducing reducing_of(Call& call) {
  const int rank = call.input(0).rank();
  Reducing how{axes_in(call.integers("axes", 1).value_or(Dims{}), rank),
               call.flag("keepdims", true)};
  if (!call.flag("noop_with_empty_axes") && how.axes.empty()) how.axes = axes_from(0, rank);
  return how;
}

// The view that a pool with `window` gives, if it reduces just what `how` does.
std::optional<std::vector<double>> pooled_view(const Value& value, const Shape& shape,
                                               const Reducing& how, const Window& window) {
  std::vector<double> view(element_count(how.dims_of(value, true)), -1);
  if (std::ssize(view) * window.taps() != shape.size()) return {};
  const Shape pooled = window.slide_over(shape);
  const Dims places = value.array->integers();
  for (std::size_t at = 0; const std::int64_t target : how.targets(value)) {
    const std::int64_t place = places[at++];
    const std::int64_t y = place / shape.channels / shape.width / window.y.size;
    const std::int64_t x = place / shape.channels % shape.width / window.x.size;
    const auto position =
        static_cast<double>((y * pooled.width + x) * shape.channels + place % shape.channels);
    if (view[target] >= 0 && view[target] != position) return {};
    view[target] = position;
  }
  return view;
}

std::optional<Value> as_pool(Draft& draft, const Value& value, const Reducing& how,
                             const std::string& type) {
  const Shape shape = draft.shape(value);
  const WindowAxis rows{.size = shape.height};
  const WindowAxis columns{.size = shape.width};
  for (const Window& window :
       {Window{}, Window{rows, columns}, Window{rows, {}}, Window{{}, columns}}) {
    auto view = pooled_view(value, shape, how, window);
    if (!view) continue;
    NodeId node = value.node;
    if (window.taps() > 1) {
      node = draft.add(Pool{type == "ReduceMax" ? Reduction::max : Reduction::average, window},
                       {node});
      if (type == "ReduceSum")
        node = draft.add_step(node, Affine::uniform(shape.channels, window.taps(), 0));
    }
    return how.result(value.of(node), std::move(*view));
  }
  return {};
}

// The caller gives the result its dimensions.
Value over_classes(Call& call, const std::string& type, const Reducing& how) {
  const Value& value = call.input(0);
  require_separate_images(value, how);
  if (const auto step = softmax_step(call, type, {value}); step && how.covers_image(value))
    return *step;
  static_cast<void>(call.layer(0));
  throw Error(
      "it is neither a pool over rows or columns nor a part of a softmax over all classes; check "
      "its axes");
}

Value reduce(Call& call, const std::string& type, const Reducing& how) {
  const Value& value = call.input(0);
  require_separate_images(value, how);
  if (value.form == Form::plain && type != "ReduceLogSumExp" && type != "ArgMax") {
    if (auto pooled = as_pool(call.draft, call.layer(0), how, type)) return *pooled;
  }
  return how.result(over_classes(call, type, how), {0});
}

Value reduce_axes(Call& call) { return reduce(call, call.op.type, reducing_of(call)); }

Translator global_pool(const std::string& type) {
  return [type](Call& call) { return reduce(call, type, {axes_from(2, call.input(0).rank())}); };
}

// Exporters multiply dimensions with it.
Value reduce_product(Call& call) {
  const Array& factors = call.constant(0);
  const Value& value = call.input(0);
  const Reducing how = reducing_of(call);
  std::vector<double> products(element_count(how.dims_of(value, true), max_computed_size), 1);
  for (std::size_t at = 0; const std::int64_t target : how.targets(value))
    products[target] *= factors.values[at++];
  return how.result(value, std::move(products));
}

Value arg_max(Call& call) {
  if (call.flag("select_last_index"))
    throw Error("it takes the last of equal scores; export the model without its labels");
  return reduce(
      call, "ArgMax",
      {{axis_in(call.integer("axis", 0), call.input(0).rank())}, call.flag("keepdims", true)});
}

// Before opset 13 it covered all axes from its own on.
Value softmax(Call& call) {
  const int rank = call.input(0).rank();
  const bool is_old = call.opset < 13;
  const int axis = axis_in(call.integer("axis", is_old ? std::min(1, rank - 1) : -1), rank);
  return over_classes(call, call.op.type, {axes_from(axis, is_old ? rank : axis + 1)});
}

}  // namespace

Translators reduction_translators() {
  return {{"ArgMax", arg_max},
          {"GlobalAveragePool", global_pool("ReduceMean")},
          {"GlobalMaxPool", global_pool("ReduceMax")},
          {"LogSoftmax", softmax},
          {"ReduceLogSumExp", reduce_axes},
          {"ReduceMax", reduce_axes},
          {"ReduceMean", reduce_axes},
          {"ReduceProd", reduce_product},
          {"ReduceSum", reduce_axes},
          {"Softmax", softmax}};
}

}  // namespace bnnopt::onnx_io
