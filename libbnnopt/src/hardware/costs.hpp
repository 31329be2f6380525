#pragma once

#include <cstdint>
#include <optional>

#include "bnnopt/hardware/planner.hpp"

// First-order costs of the stages, counted from their structure.
namespace bnnopt {

struct StageCost {
  /// Per image or, within an engine, per pass.
  std::int64_t busy_cycles = 0;
  /// From the last step of a word to its arrival in the next FIFO.
  int pipeline_depth = 0;
  Resources resources;
  /// See `StageEstimate`.
  Resources indexing;
  /// After the last word of an image, and before the first of the next.
  int closing_cycles = 0;
};

[[nodiscard]] StageCost layer_cost(const fixed::Network& network, const fixed::Layer& layer,
                                   const Mapping& mapping, int input_pack);
[[nodiscard]] StageCost stage_cost(const Plan& plan, const Stage& stage);
[[nodiscard]] Resources fifo_cost(const Stream& stream);
/// Of all stages and streams.
[[nodiscard]] Resources total_resources(const Plan& plan);

/// What a lane of `layer` costs more without a DSP, or nothing if it is not `allowed` to do so.
[[nodiscard]] std::optional<std::int64_t> luts_per_multiplier(const fixed::Network& network,
                                                              const fixed::Layer& layer,
                                                              LutMultipliers allowed);

}  // namespace bnnopt
