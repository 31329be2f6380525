#pragma once

#include <vector>

#include "bnnopt/base/progress.hpp"
#include "bnnopt/data/images.hpp"
#include "bnnopt/passes/quantize.hpp"

namespace bnnopt {

struct QuantizeOptions {
  /// Widths, from `min_fixed_bits` to `max_fixed_bits`.
  int weight_bits = 16;
  int activation_bits = 16;
};

/// One format per node, with room for the values that `calibration` causes there.
[[nodiscard]] std::vector<Format> choose_formats(const Graph& graph, const Images& calibration,
                                                 const QuantizeOptions& options = {},
                                                 const ProgressCallback& progress = {});

/// Stands in for calibration images where there are none: noise of several grain sizes, far
/// stronger than standardised images, so that it errs towards wide ranges.
[[nodiscard]] Images probe_images(Shape shape);

}  // namespace bnnopt
