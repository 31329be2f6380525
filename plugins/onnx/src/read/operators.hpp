#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "read/call.hpp"

namespace bnnopt::onnx_io {

/// Gives a node's first output. Throws an `Error` whose message says "it" for the node.
using Translator = std::function<Value(Call&)>;
using Translators = std::map<std::string, Translator>;

/// All supported operators, by type.
[[nodiscard]] Translators all_translators();

// Each file of read/ops/ has one of these.
[[nodiscard]] Translators activation_translators();
[[nodiscard]] Translators arithmetic_translators();
[[nodiscard]] Translators constant_translators();
[[nodiscard]] Translators layer_translators();
[[nodiscard]] Translators part_translators();
[[nodiscard]] Translators reduction_translators();
[[nodiscard]] Translators view_translators();
[[nodiscard]] Translators window_translators();

/// What the operator `type`, such as "Add", makes of `operands`, for the node `call`.
[[nodiscard]] Value arithmetic(Call& call, const std::string& type, std::vector<Value> operands);

/// The result of the operator `type` if that is the next step of a softmax. The caller checks that
/// a reduction covers all classes.
[[nodiscard]] std::optional<Value> softmax_step(const Call& call, const std::string& type,
                                                const std::vector<Value>& operands);

/// The elements `places` of a layer's `value` along `axis`. Throws `Error` unless they are all of
/// them in order, or the axis runs along the channels.
[[nodiscard]] Value picked_channels(Draft& draft, const Value& value, int axis, const Dims& places);

/// A layer's `value`, `counts[i]` times along axis i. Only channels can be repeated.
[[nodiscard]] Value repeated(Draft& draft, Value value, const Dims& counts);

/// A window's attribute as an int. Throws `Error` unless it is from `least` to 32768.
[[nodiscard]] int window_number(std::string_view what, std::int64_t number, int least);

}  // namespace bnnopt::onnx_io
