#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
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

/// How an image of another height or width is made to fit.
enum class Resize {
  /// Scales each axis on its own.
  stretch,
  /// Scales it until it covers the input, and keeps the middle.
  crop,
  /// Centres it on black. It is scaled only if it is too large.
  pad,
};
constexpr std::array<std::string_view, 3> names_of(Resize) { return {"stretch", "crop", "pad"}; }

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
  /// If unset, it takes only images of its input's shape.
  std::optional<Resize> resize;
  /// Whether another tool first trained it, presumably on all of the data's training images.
  bool imported = false;
  /// The rates that such a model's dropout layers had there, by name. Theirs here are 0 until it is
  /// made Bayesian.
  std::map<std::string, double> inactive_dropout;
  /// If it was trained on a part of `Data::undivided` images, their checksum.
  std::string undivided_data;
  /// If half of a test split served to validate it, the checksum of that whole split.
  std::string halved_test;
  /// The columns of the table that it was trained on, one per channel of its input. Or empty.
  std::vector<std::string> feature_names;

  bool operator==(const Model&) const = default;
};

}  // namespace bnnopt
