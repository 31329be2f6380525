#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/overloaded.hpp"
#include "read/operators.hpp"

// What makes weights and shapes, which are computed while importing. Some of it takes layers too.
namespace bnnopt::onnx_io {

namespace {

// ONNX's numbers for element types.
constexpr std::int64_t float32 = 1;
constexpr std::int64_t int32 = 6;
constexpr std::int64_t int64 = 7;
constexpr std::int64_t boolean = 9;
constexpr std::int64_t float64 = 11;

std::optional<Array> array_in(Call& call, const std::string& name) {
  const Attribute* attribute = call.attribute(name);
  if (attribute == nullptr) return {};
  return std::visit(
      Overloaded{[](const Array& array) { return array; },
                 [](const Dims& list) { return Array::of_integers(list); },
                 [](double number) { return Array{{}, {number}}; },
                 [](std::int64_t number) { return Array{{}, {static_cast<double>(number)}, true}; },
                 [&](const auto& /*other*/) -> Array {
                   throw Error(
                       fmt::format("its '{}' holds no numbers; export the model again", name));
                 }},
      *attribute);
}

Value constant(Call& call) {
  for (const char* name : {"value", "value_float", "value_floats", "value_int", "value_ints"}) {
    if (auto array = array_in(call, name)) return Value::constant(std::move(*array));
  }
  throw Error("it holds no dense tensor of numbers; export the model again");
}

Value expanded(const Array& array, const Dims& dims) {
  const Dims both = broadcast_dims(array.dims, dims);
  element_count(both, std::max(max_computed_size, array.size()));
  return Value::constant(broadcast(array, both));
}

Value constant_of_shape(Call& call) {
  Array fill = array_in(call, "value").value_or(Array{{}, {0}});
  if (fill.size() == 1) fill.dims.clear();
  return expanded(fill, call.constant(0).integers());
}

Value expand(Call& call) {
  const Value& value = call.input(0);
  const Dims wanted = call.constant(1).integers();
  if (value.is_constant()) return expanded(*value.array, wanted);
  Dims dims = call.draft.full_dims(value);
  Dims counts = broadcast_dims(dims, wanted);
  dims.insert(dims.begin(), counts.size() - dims.size(), 1);
  std::ranges::transform(counts, dims, counts.begin(), std::divides{});
  return repeated(call.draft, call.draft.reshaped(value, dims), counts);
}

Value shape(Call& call) {
  const Dims dims = call.draft.full_dims(call.input(0));
  const std::int64_t rank = std::ssize(dims);
  const auto bound = [&](std::int64_t axis) {
    return dims.begin() + std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const auto first = bound(call.integer("start", 0));
  return Value::constant(
      Array::of_integers(Dims(first, std::max(first, bound(call.integer("end", rank))))));
}

Value size(Call& call) {
  const std::int64_t count = element_count(call.draft.full_dims(call.input(0)));
  return Value::constant({{}, {static_cast<double>(count)}, true});
}

Value gather(Call& call) {
  const Value& value = call.input(0);
  const Array& indices = call.constant(1);
  const int axis = axis_in(call.integer("axis", 0), value.rank());
  Dims dims = call.draft.full_dims(value);
  const std::int64_t length = dims[axis];
  dims.insert(dims.erase(dims.begin() + axis), indices.dims.begin(), indices.dims.end());
  Dims places = indices.integers();
  for (std::int64_t& place : places) {
    if (place < -length || place >= length)
      throw Error(fmt::format("it picks element {} of {}; export the model again", place, length));
    if (place < 0) place += length;
  }
  if (!value.is_constant())
    return call.draft.reshaped(picked_channels(call.draft, value, axis, places), dims);
  const Array& array = *value.array;
  element_count(dims, max_computed_size);
  Array result{.dims = dims, .integer = array.integer};
  const std::int64_t run = strides_of(array.dims)[axis];
  const std::int64_t rows = element_count(Dims(array.dims.begin(), array.dims.begin() + axis));
  for (std::int64_t row = 0; row < rows; ++row) {
    for (const std::int64_t place : places) {
      const auto first = array.values.begin() + (row * length + place) * run;
      result.values.insert(result.values.end(), first, first + run);
    }
  }
  return Value::constant(std::move(result));
}

// PyTorch squeezes an axis of unknown length only if that turns out to be 1. `read_document` has
// made the branches' results the inputs 1 and 2.
Value choice(Call& call) {
  const Array& condition = call.constant(0);
  if (condition.size() != 1) throw Error("its condition is not one value; export the model again");
  const Value& then = call.input(1);
  const Value& otherwise = call.input(2);
  return condition.values[0] != 0 ? then : otherwise;
}

Value cast_to(Call& call, std::int64_t type) {
  // These concern only 8-bit floats.
  call.allow("saturate");
  call.allow("round_mode");
  Value value = call.input(0);
  const bool is_real = type == float32 || type == float64;
  const bool is_whole = type == int32 || type == int64 || type == boolean;
  const bool may_be_whole = value.is_constant() || value.form == Form::label;
  if (!is_real && (!is_whole || !may_be_whole)) {
    throw Error(fmt::format(
        "it casts to the element type {}, which is not supported; export the model in float32",
        type));
  }
  Array array = *value.array;
  array.integer = is_whole;
  if (value.is_constant() && is_whole) {
    for (double& number : array.values)
      number = type == boolean ? static_cast<double>(number != 0) : std::trunc(number);
  }
  value.array = share(std::move(array));
  return value;
}

Value cast(Call& call) { return cast_to(call, call.integer("to", 0)); }

// A constant's own type is not kept, so only a layer can be the pattern.
Value cast_like(Call& call) {
  const Value& pattern = call.input(1).is_constant() ? call.layer(1) : call.input(1);
  return cast_to(call, pattern.array->integer || pattern.form == Form::label ? int64 : float32);
}

Value dequantize(Call& call) {
  const Array& codes = call.constant(0);
  const std::int64_t axis = call.integer("axis", 1);
  if (call.flag("block_size"))
    throw Error("it has a scale for each block; quantize per tensor or per channel");
  // The result is always computed in double precision.
  call.allow("output_dtype");
  const auto along_axis = [&](Array numbers) {
    numbers.integer = false;
    numbers.dims = {numbers.size()};
    if (numbers.size() != 1) numbers.dims.resize(codes.rank() - axis_in(axis, codes.rank()), 1);
    return Value::constant(std::move(numbers));
  };
  Value value = call.input(0);
  if (call.has_input(2)) value = arithmetic(call, "Sub", {value, along_axis(call.constant(2))});
  value = arithmetic(call, "Mul", {value, along_axis(call.constant(1))});
  return call.draft.reshaped(value, codes.dims);
}

}  // namespace

Translators constant_translators() {
  return {{"Cast", cast},
          {"CastLike", cast_like},
          {"Constant", constant},
          {"ConstantOfShape", constant_of_shape},
          {"DequantizeLinear", dequantize},
          {"Expand", expand},
          {"Gather", gather},
          {"If", choice},
          {"Shape", shape},
          {"Size", size}};
}

}  // namespace bnnopt::onnx_io
