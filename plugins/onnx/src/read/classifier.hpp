#pragma once

#include "bnnopt/plugin/model_format.hpp"
#include "file/document.hpp"

namespace bnnopt::onnx_io {

/// The network of `document`, up to its logits.
/// Throws an `Error` that names the node or the output that it cannot honour.
[[nodiscard]] ImportedModel classifier_of(const Document& document);

}  // namespace bnnopt::onnx_io
