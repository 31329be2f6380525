#pragma once

#include <cstdint>

#include "bnnopt/hardware/plan.hpp"

// First-order costs of the stages, counted from their structure: one LUT per bit of an adder, a
// comparator or a 3:1 multiplexer, 64 bits of memory per LUT, and one DSP slice per multiplier.
namespace bnnopt {

struct StageCost {
  /// Per image or, within an engine, per pass.
  std::int64_t busy_cycles = 0;
  /// From the last step of a word to its arrival in the next FIFO.
  int pipeline_depth = 0;
  Resources resources;
};

[[nodiscard]] StageCost layer_cost(const fixed::Network& network, const fixed::Layer& layer,
                                   const Mapping& mapping, int input_pack);
[[nodiscard]] StageCost stage_cost(const Plan& plan, const Stage& stage);
[[nodiscard]] Resources fifo_cost(const Stream& stream);
/// Of all stages and streams.
[[nodiscard]] Resources total_resources(const Plan& plan);

}  // namespace bnnopt
