#pragma once

#include <string>
#include <vector>

#include "bnnopt/ir/model.hpp"

namespace bnnopt {

struct ExitOptions {
  /// With the last one. The early ones divide the backbone's cost as evenly as they can, at the
  /// ends of stages while there are any left, and then between other blocks.
  int exits = 2;
  /// If not empty, the names of the layers that the early exits read, in place of `exits`.
  std::vector<std::string> after;
  /// Of a new exit's layers, as a share of the backbone's, in (0, 1].
  double width = 1;
};

/// Returns `model` with these exits. Those that it has stay where they are wanted, with their
/// weights, and the others go. If any change, so does the exit policy: no image leaves early.
///
/// A new exit is a thin copy of the rest of the backbone: one strided convolution for each stage
/// that is left, and then the classifier. Those are DAC'23's exits. It has random weights and no
/// dropout, so call `bayesianize` and train afterwards. Its layers are called "<layer>.conv1" and
/// so on, after the layer that it reads.
[[nodiscard]] Model add_exits(Model model, const ExitOptions& options);

}  // namespace bnnopt
