#pragma once

#include <vector>

#include "bnnopt/ir/graph.hpp"
#include "infer/value.hpp"

// The steps of the ops without weights. Each works in either order, the same for all its values.

namespace bnnopt::onednn::infer {

[[nodiscard]] Step batch_norm_step(const BatchNorm& op, const Value& input, const Value& output);
[[nodiscard]] Step activation_step(const Activation& op, const Value& input, const Value& output,
                                   Workspace& workspace);
[[nodiscard]] Step pool_step(const Pool& op, const Value& input, const Value& output,
                             Workspace& workspace);
[[nodiscard]] Step add_step(const Value& left, const Value& right, const Value& output);
[[nodiscard]] Step concat_step(const std::vector<const Value*>& inputs, const Value& output);
[[nodiscard]] Step flatten_step(const Value& input, const Value& output);
[[nodiscard]] Step dropout_step(const Dropout& op, const Value& input, const Value& output,
                                Workspace& workspace);

/// Gives each pass a copy of its image's value.
[[nodiscard]] Step repeat_step(const Value& input, const Value& output);
/// Copies a value into the other order.
[[nodiscard]] Step reorder_step(const Value& input, const Value& output);

}  // namespace bnnopt::onednn::infer
