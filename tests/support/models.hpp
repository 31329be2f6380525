#pragma once

#include "bnnopt/ir/builder.hpp"

namespace bnnopt::test {

/// `model` as if it were trained: values keep their size from layer to layer, no bias is zero, and
/// batch norm has statistics of its own and some negative scales. Pruned weights stay pruned.
[[nodiscard]] Model with_random_tensors(Model model, Seed seed);

/// Ends `net` with a dense layer of five classes on `value`, and gives it random tensors.
[[nodiscard]] Model classifier_on(GraphBuilder& net, NodeId value, Seed seed = 1);

struct RandomModelOptions {
  bool dropout = true;
  int max_exits = 3;
};

/// A small network of odd sizes with five classes. The first `random_model_seeds` seeds together
/// use every op and attribute, residual adds, concatenations and values that are read twice.
[[nodiscard]] Model random_model(Seed seed, const RandomModelOptions& options = {});
inline constexpr Seed random_model_seeds = 40;

}  // namespace bnnopt::test
