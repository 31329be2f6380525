#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "read/operators.hpp"

// Dense layers, batch norm and dropout.
namespace bnnopt::onnx_io {

namespace {

// `weights` is [outputs, inputs], and `axis` of `value` runs along the inputs.
Value dense(Draft& draft, const Value& value, int axis, const Array& weights) {
  value.require_plain();
  const std::int64_t inputs = value.array->size();
  // Keras applies a dense layer on a feature map to each pixel.
  const auto layout = find_layout(value, draft.shape(value), [&](const Layout& any) {
    return axis >= 0 && any.channel == axis;
  });
  if (layout && draft.shape(value).pixels() > 1) {
    const Array kernels{{weights.dims[0], 1, 1, weights.dims[1]}, weights.values};
    return draft.view(draft.add(Conv{.weights = kernels.tensor()}, {value.node}), *layout, value);
  }
  if (axis < 0 || value.dims()[axis] != inputs || axis == value.batch_axis ||
      weights.dims[1] != inputs) {
    throw Error(fmt::format(
        "its {} inputs per unit are not the whole of each image's {}; flatten that first",
        weights.dims[1], text_of(value.dims())));
  }
  // Each column moves to where its input lies in the layer.
  const Tensor given = weights.tensor();
  Dense op{.weights = given};
  const Dims places = value.array->integers();
  for (int output = 0; output < given.dim(0); ++output) {
    const std::span<const float> from = given.row(output);
    const std::span<float> to = op.weights.row(output);
    for (std::int64_t input = 0; input < inputs; ++input) to[places[input]] = from[input];
  }
  const NodeId node = draft.add(std::move(op), {draft.flattened(value).node});
  return draft.view(node, {.channel = axis}, value);
}

Value product(Draft& draft, const Value& left, const Value& right) {
  const Value& weights = left.is_constant() ? left : right;
  if (left.is_constant() == right.is_constant() || weights.rank() != 2) {
    throw Error(
        "it does not multiply a layer's value by one constant matrix; use ordinary dense layers");
  }
  if (left.is_constant()) return dense(draft, right, right.rank() - 2, *left.array);
  return dense(draft, left, left.rank() - 1, transposed(*right.array, {1, 0}));
}

Value mat_mul(Call& call) { return product(call.draft, call.input(0), call.input(1)); }

Value gemm(Call& call) {
  const auto operand = [&](int index, const char* flag) {
    return call.flag(flag) ? transposed(call.input(index), {1, 0}) : call.input(index);
  };
  const auto scaled = [&](const Value& value, double factor) {
    return arithmetic(call, "Mul", {value, Value::constant({{}, {factor}})});
  };
  if (call.opset < 7) call.allow("broadcast");
  const double beta = call.real("beta", 1);
  Value result = scaled(product(call.draft, operand(0, "transA"), operand(1, "transB")),
                        call.real("alpha", 1));
  return call.has_input(2) ? arithmetic(call, "Add", {result, scaled(call.input(2), beta)})
                           : result;
}

Value batch_norm(Call& call) {
  const Value& value = call.layer(0);
  const auto outputs = std::ssize(call.op.outputs) - std::ranges::count(call.op.outputs, "");
  if (call.flag("training_mode") || !call.flag("is_test", true) || outputs > 1)
    throw Error("it was exported in training mode; export the model after model.eval()");
  // It only ever updated the statistics.
  call.allow("momentum");
  // Without `spatial` there are statistics for each element, and not only for each channel.
  Dims dims = value.dims();
  if (value.rank() >= 2) dims.erase(dims.begin());
  if (call.flag("spatial", true)) std::fill(dims.begin() + (dims.empty() ? 0 : 1), dims.end(), 1);
  const auto [view, places] = call.draft.by_channel(value, Array::counting(dims));
  const Array order{{std::ssize(places)}, places};
  BatchNorm op{.epsilon = call.real("epsilon", 1e-5)};
  // The IR wants some, and this much changes nothing.
  if (op.epsilon == 0) op.epsilon = std::numeric_limits<float>::min();
  for (int index = 1; Tensor* tensor : {&op.scale, &op.shift, &op.mean, &op.variance}) {
    const Array& given = call.constant(index++);
    if (given.size() != element_count(dims) || value.batch_axis > 0) {
      throw Error(fmt::format(
          "it has statistics for {} channels, but axis 1 of its input of {} does not hold those; "
          "export the model with a newer converter",
          given.size(), text_of(value.dims())));
    }
    *tensor = picked(given, order).tensor();
  }
  return view.of(call.draft.add(std::move(op), {view.node}));
}

// A float's 0.1 as a double's.
double shortest_decimal(double number) {
  const std::string text = fmt::format("{}", static_cast<float>(number));
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

Value dropout(Call& call) {
  Draft& draft = call.draft;
  const Value& value = call.input(0);
  const double rate = call.real("ratio", 0.5, 1);
  const bool trains = call.real("training_mode", 0, 2) != 0 || !call.flag("is_test", true);
  call.allow("seed");
  if (rate == 0) return value;
  if (trains) {
    throw Error(
        "it is in training mode; export the model after model.eval(), and give F.dropout "
        "training=self.training");
  }
  if (std::isnan(rate) || rate < 0 || rate >= 1)
    throw Error(fmt::format("its ratio is {}; use at least 0 and less than 1", rate));
  const Dropout op{0, MaskUnit::element, static_cast<int>(draft.dropout_rates.size())};
  const NodeId node = draft.add(op, {call.layer(0).node});
  draft.dropout_rates[draft.graph[node].name] = shortest_decimal(rate);
  return value.of(node);
}

}  // namespace

Translators layer_translators() {
  return {{"BatchNormalization", batch_norm},
          {"Dropout", dropout},
          {"Gemm", gemm},
          {"MatMul", mat_mul}};
}

}  // namespace bnnopt::onnx_io
