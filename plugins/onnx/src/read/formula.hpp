#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "read/call.hpp"

// Exporters spell an activation in many ways: GELU alone has five nodes in any order, or eight. So
// no patterns are matched. Each function of single elements is sampled, and known by its values.
namespace bnnopt::onnx_io {

using Arguments = std::array<double, 3>;
using Formula = std::function<double(const Arguments&)>;

/// `operands` with one rank. Throws `Error` if broadcasting would repeat a layer's value.
[[nodiscard]] std::vector<Value> aligned(const Draft& draft, std::vector<Value> operands);

/// `formula` of each element of up to three aligned `operands`. Constants give a constant. If all
/// others are functions of one layer, and the constants uniform, it gives a plain view where that
/// is an activation or an affine step, and else a `Form::formula`. Otherwise it gives nothing.
[[nodiscard]] std::optional<Value> apply_formula(Call& call, const Formula& formula,
                                                 const std::vector<Value>& operands);

}  // namespace bnnopt::onnx_io
