#pragma once

#include <vector>

#include "bnnopt/plugin/model_format.hpp"
#include "file/document.hpp"
#include "read/draft.hpp"

namespace bnnopt::onnx_io {

struct Translation {
  Draft draft;
  DeclaredInput input;
  /// One for each of the names that were asked for.
  std::vector<Value> outputs;
};

/// Translates the nodes that the tensors called `outputs` depend on.
/// Throws an `Error` that names the node that it cannot honour.
[[nodiscard]] Translation translate(const Document& document,
                                    const std::vector<std::string>& outputs);

}  // namespace bnnopt::onnx_io
