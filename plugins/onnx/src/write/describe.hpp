#pragma once

#include "bnnopt/plugin/model_format.hpp"
#include "file/document.hpp"

namespace bnnopt::onnx_io {

/// `model` in opset 13, from raw values to probabilities and their entropy.
[[nodiscard]] Document describe(const Model& model, const FormatOptions& options);

}  // namespace bnnopt::onnx_io
