#pragma once

#include <type_traits>

#include "base/checksum.hpp"
#include "bnnopt/ir/model.hpp"

namespace bnnopt {

/// Of the layers, their shapes and their attributes, and if asked of their weights.
[[nodiscard]] inline Checksum checksum_of(const Graph& graph, bool with_tensors) {
  Checksum checksum;
  const auto add_field = [&]<class Field>(const char* /*name*/, const Field& field) {
    if constexpr (!std::is_same_v<Field, Tensor>) {
      checksum.add_values(field);
    } else if (with_tensors) {
      checksum.add(field.values());
    }
  };
  for (const Node& node : graph.nodes) {
    checksum.add(node.kind()).add(node.inputs).add_values(node.shape);
    std::visit([&](const auto& op) { op.fields(op, add_field); }, node.op);
  }
  return checksum.add(graph.outputs);
}

/// Of all in `model` that training starts from. It draws an untrained one's weights afresh.
[[nodiscard]] inline Checksum checksum_of(const Model& model) {
  Checksum checksum = checksum_of(model.graph, model.trained);
  checksum.add(model.preprocessing.mean).add(model.preprocessing.deviation);
  for (const auto& [layer, rate] : model.inactive_dropout) checksum.add(layer).add_values(rate);
  return checksum.add_values(model.trained, model.imported);
}

}  // namespace bnnopt
