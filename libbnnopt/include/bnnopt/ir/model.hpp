#pragma once

#include <string>
#include <vector>

#include "bnnopt/ir/exit_policy.hpp"
#include "bnnopt/ir/graph.hpp"

namespace bnnopt {

/// Turns a data set's raw values into the network's input: (x - mean) / deviation.
struct Preprocessing {
  /// One value per channel in each, or both empty for none.
  std::vector<float> mean;
  std::vector<float> deviation;

  bool operator==(const Preprocessing&) const = default;
};

/// A network and all that is needed to use it.
struct Model {
  Graph graph;
  Preprocessing preprocessing;
  /// One per class, or empty.
  std::vector<std::string> class_names;
  /// Logits are divided by this before the softmax.
  double temperature = 1;
  /// False while the weights are random. Training then draws them afresh from its seed.
  bool trained = false;
  ExitPolicy exit_policy;

  bool operator==(const Model&) const = default;
};

}  // namespace bnnopt
