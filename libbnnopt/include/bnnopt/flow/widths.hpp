#pragma once

#include <vector>

#include "bnnopt/flow/compare.hpp"
#include "bnnopt/hardware/formats.hpp"
#include "bnnopt/hardware/planner.hpp"

namespace bnnopt {

struct WidthOptions {
  /// By how much accuracy may fall, ECE rise, and aPE (in nats) move, against the float model.
  Quality margins{.accuracy = 0.001, .ece = 0.002, .ape = 0.05};
  /// The most sets of widths to score. Each is a run of the emulator over the validation images.
  int trials = 40;
  /// As for `make_splits`. Give what training was given, so that the model has not seen them.
  int validation_images = 0;
  /// For the dropout masks.
  Seed seed = 0;
  /// 0 for all cores.
  int threads = 0;
  /// If not empty, the validation images, and none are held out.
  Dataset validation;
};

struct WidthSummary {
  /// With an entry for every layer that has a width.
  QuantizeOptions quantize;
  /// The same for each node of the model, with batch norm and the temperature folded.
  std::vector<Format> formats;
  Comparison validation;
  Quality margins;
  int trials = 0;
};

/// Whether `comparison` is within `margins`. Its accuracy must be so with 95% confidence, both by
/// the labels and by its expected loss, or a search would end on widths whose errors happen to
/// cancel on these images.
[[nodiscard]] bool is_within(const Comparison& comparison, const Quality& margins);

/// Narrows each layer's weights and values from `widest`, as far as the margins allow on images
/// held out of `training` (DAC'23, phase 3). After each step it plans the hardware again, and goes
/// on with the layers that take most of the budget. Throws `Error` if `widest` misses a margin.
[[nodiscard]] WidthSummary choose_widths(const Registry& registry, Model model,
                                         const Dataset& training,
                                         const QuantizeOptions& widest = {},
                                         const PlanOptions& plan = {},
                                         const WidthOptions& options = {},
                                         const ProgressCallback& progress = {});

}  // namespace bnnopt
