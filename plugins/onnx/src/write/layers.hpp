#pragma once

#include <string>
#include <vector>

#include "bnnopt/ir/graph.hpp"
#include "write/document_builder.hpp"

namespace bnnopt::onnx_io {

/// How a value of `shape` is declared: [batch, channels] if it has one pixel, and else as NCHW.
[[nodiscard]] Dims declared_dims(const Shape& shape);

/// Adds the nodes that compute layer `id` from the values `inputs`, and returns its own.
[[nodiscard]] std::string write_layer(DocumentBuilder& out, const Graph& graph, NodeId id,
                                      const std::vector<std::string>& inputs);

}  // namespace bnnopt::onnx_io
