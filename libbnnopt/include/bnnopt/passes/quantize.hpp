#pragma once

#include <span>
#include <vector>

#include "bnnopt/base/progress.hpp"
#include "bnnopt/data/images.hpp"
#include "bnnopt/ir/fixed_network.hpp"

namespace bnnopt {

inline constexpr int min_fixed_bits = 4;
inline constexpr int max_fixed_bits = 16;

struct QuantizeOptions {
  /// Widths, from `min_fixed_bits` to `max_fixed_bits`.
  int weight_bits = 16;
  int activation_bits = 16;
};

/// What there is to choose about one node's arithmetic. The rest follows from its weights.
struct Format {
  FixedType value;
  int weight_bits = 16;

  bool operator==(const Format&) const = default;
};

/// One format per node, with room for the values that `calibration` causes there.
[[nodiscard]] std::vector<Format> choose_formats(const Graph& graph, const Images& calibration,
                                                 const QuantizeOptions& options = {},
                                                 const ProgressCallback& progress = {});

/// Stands in for calibration images where there are none: noise of several grain sizes, far
/// stronger than standardised images, so that it errs towards wide ranges.
[[nodiscard]] Images probe_images(Shape shape);

/// `graph` in fixed point. A ReLU or ReLU6 merges into the layer before it where nothing else reads
/// that layer. Fold batch norm and the temperature first.
[[nodiscard]] fixed::Network quantize(const Graph& graph, std::span<const Format> formats);

}  // namespace bnnopt
