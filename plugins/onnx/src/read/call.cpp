#include "read/call.hpp"

#include <fmt/format.h>

#include <utility>

#include "bnnopt/base/error.hpp"

namespace bnnopt::onnx_io {

Call::Call(const Operator& node, std::vector<const Value*> inputs, std::int64_t version,
           Draft& target)
    : op(node), opset(version), draft(target), inputs_(std::move(inputs)) {}

bool Call::has_input(int index) const {
  return index >= 0 && index < input_count() && inputs_[index] != nullptr;
}

const Value& Call::input(int index) {
  if (!has_input(index))
    throw Error(fmt::format("its input {} is missing; export the model again", index));
  asked_inputs_.insert(index);
  return *inputs_[index];
}

const Value& Call::layer(int index) {
  const Value& value = input(index);
  if (value.is_constant()) {
    throw Error(fmt::format(
        "its input '{}' does not depend on the image; export the model with constant folding",
        op.inputs[index]));
  }
  value.require_plain();
  return value;
}

const Array& Call::constant(int index) {
  const Value& value = input(index);
  if (!value.is_constant()) {
    throw Error(fmt::format(
        "its input '{}' depends on the image, and only a constant is supported there; use the "
        "layers in docs/onnx.md",
        op.inputs[index]));
  }
  return *value.array;
}

const Attribute* Call::attribute(const std::string& name) {
  allow(name);
  const auto entry = op.attributes.find(name);
  return entry == op.attributes.end() ? nullptr : &entry->second;
}

template <class T>
std::optional<T> Call::typed(const std::string& name) {
  const Attribute* found = attribute(name);
  if (found == nullptr) return {};
  if (const T* value = std::get_if<T>(found)) return *value;
  throw Error(fmt::format("its attribute '{}' has the wrong type; export the model again", name));
}

std::int64_t Call::integer(const std::string& name, std::int64_t fallback) {
  return typed<std::int64_t>(name).value_or(fallback);
}

bool Call::flag(const std::string& name, bool fallback) {
  return integer(name, fallback ? 1 : 0) != 0;
}

std::string Call::text(const std::string& name, const std::string& fallback) {
  return typed<std::string>(name).value_or(fallback);
}

double Call::real(const std::string& name, double fallback, int index) {
  if (!has_input(index)) return typed<double>(name).value_or(fallback);
  const Array& array = constant(index);
  if (array.size() != 1)
    throw Error(fmt::format("its {} is not one number; export the model again", name));
  return array.values[0];
}

std::optional<Dims> Call::integers(const std::string& name, int index) {
  return has_input(index) ? constant(index).integers() : typed<Dims>(name);
}

Dims Call::required_integers(const std::string& name, int index) {
  if (auto list = integers(name, index)) return std::move(*list);
  throw Error(fmt::format("it lacks '{}'; export the model again", name));
}

void Call::require_all_used() const {
  const auto refuse = [](std::string_view what, const std::string& name) {
    throw Error(
        fmt::format("its {} '{}' is not supported; export the model without it", what, name));
  };
  for (const auto& [name, unused] : op.attributes) {
    if (!asked_attributes_.contains(name)) refuse("attribute", name);
  }
  for (int index = 0; index < input_count(); ++index) {
    if (has_input(index) && !asked_inputs_.contains(index)) refuse("input", op.inputs[index]);
  }
}

}  // namespace bnnopt::onnx_io
