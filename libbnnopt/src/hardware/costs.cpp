#include "hardware/costs.hpp"

#include <algorithm>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/mask.hpp"
#include "bnnopt/base/overloaded.hpp"
#include "bnnopt/hardware/head.hpp"
#include "bnnopt/hardware/taps.hpp"
#include "hardware/divide_up.hpp"
#include "hardware/primitives.hpp"
#include "hardware/sweep.hpp"

namespace bnnopt {

namespace {

using namespace primitive;

// Counters and handshakes of any stage, and the address arithmetic of one with a window.
constexpr Resources control{.lut = 90, .ff = 80};
constexpr Resources window_control{.lut = 320, .ff = 260};
// 13 rounds of a 32-bit add and xor, 8 key additions, and a register after every other round.
constexpr Resources generator{.lut = 13 * 64 + 8 * 32, .ff = 7 * 64};
// The shifter that normalises its argument, and its tables.
constexpr Resources logarithm{.lut = 220, .ff = 90, .bram18 = 1};
constexpr Resources multiplier{.dsp = 1};

Resources conversion_to(const FixedType& type) { return conversion(type.bits); }

// For small memories, and those that the plan leaves to the vendor's tool.
Resources any_ram(std::int64_t words, int bits) {
  return ram(words, bits, uses_block_ram(words, bits));
}

Resources any_rom(std::int64_t words, int bits) {
  return rom(words, bits, uses_block_ram(words, bits));
}

Resources exponential() {
  return multiplier + any_rom(256, head::probability.bits) * 2 + logic(head::probability.bits);
}

Resources lut_lane(const fixed::Linear& op, const FixedType& input) {
  return lut_multiplier(op.weight_type.bits, input.bits);
}

StageCost linear_cost(const fixed::Linear& op, const fixed::Layer& layer, const fixed::Layer& input,
                      const Mapping& mapping, int input_pack) {
  const int slots = input_pack / mapping.banks;
  const int bits = input.type.bits;
  const TapLayout tap = tap_layout(op, mapping, input_pack);
  const int steps = mapping.steps();
  const Resources weights = rom(steps, tap.weight_bits, mapping.taps_in_block_ram);
  Resources indexing =
      rom(steps, tap.bits(), mapping.taps_in_block_ram) - weights + multiplexer(slots, bits);
  // A dense layer has neither a moving window nor padding to blank out.
  if (input.shape.pixels() > 1 || layer.stochastic) indexing += logic(tap.offset_bits);
  if (is_padded(op.window.y) || is_padded(op.window.x))
    indexing += logic(bits) + multiplexer(op.window.y.size + op.window.x.size, 1);
  const Resources lane = weights + indexing + logic(op.accumulator.bits) +
                         ram(mapping.buffer_words, slots * bits, mapping.buffer_in_block_ram);
  const Resources group = logic(op.accumulator.bits) + conversion_to(layer.type) +
                          any_rom(std::ssize(mapping.word_steps), op.accumulator.bits);
  const std::int64_t lanes = std::ssize(mapping.lanes);
  return {std::max(layer.shape.pixels() * steps, input.shape.size() / input_pack),
          linear_depth + mapping.adder_levels(),
          window_control + any_rom(steps, 1) + lane * lanes + group * mapping.pack +
              multiplier * (lanes - mapping.lut_lanes) +
              lut_lane(op, input.type) * mapping.lut_lanes,
          indexing * lanes};
}

StageCost pooling_cost(const fixed::Pooling& op, const fixed::Layer& layer,
                       const fixed::Layer& input, const Mapping& mapping) {
  const bool averages = op.pool.reduction == Reduction::average;
  const int bits = op.accumulator.bits;
  const int pixel_words = layer.shape.channels / mapping.pack;
  StageCost cost{
      input.shape.size() / mapping.pack,
      (mapping.is_tiled ? tile_pool_depth : window_pool_depth) + (averages ? multiplier_depth : 0)};
  Resources unit = logic(bits) * 2;
  if (mapping.is_tiled) {
    // It joins once along the row and once down the column.
    unit = unit * 2 + shift_register(pixel_words, bits) +
           shift_register(layer.shape.width * pixel_words, bits);
    cost.resources = control;
  } else {
    cost.busy_cycles =
        std::max(cost.busy_cycles, layer.shape.pixels() * pixel_words * op.pool.window.taps());
    cost.resources = window_control + ram(mapping.buffer_words, mapping.pack * input.type.bits,
                                          mapping.buffer_in_block_ram);
  }
  if (averages)
    unit += dsp_multiplier(bits, op.reciprocal_type.bits + 1) + conversion_to(layer.type);
  cost.resources += unit * mapping.pack;
  return cost;
}

}  // namespace

std::optional<std::int64_t> luts_per_multiplier(const fixed::Network& network,
                                                const fixed::Layer& layer, LutMultipliers allowed) {
  constexpr int narrow_bit_products = 128;
  const auto* linear = layer.as<fixed::Linear>();
  if (linear == nullptr || allowed == LutMultipliers::none) return {};
  const FixedType& input = network.source(layer).type;
  if (allowed == LutMultipliers::narrow &&
      linear->weight_type.bits * input.bits > narrow_bit_products)
    return {};
  return lut_lane(*linear, input).lut;
}

int sum_bits(const fixed::Network& network, const fixed::Layer& layer) {
  const int input_bits = network.source(layer).type.bits + 1;
  if (const auto* linear = layer.as<fixed::Linear>())
    return std::max(linear->accumulator.bits, input_bits + linear->weight_type.bits);
  return std::max(std::get<fixed::Pooling>(layer.op).accumulator.bits, input_bits);
}

int mask_generators(int pack) {
  constexpr int block = units_per_mask_block;
  // A word that does not line up with the blocks may start at the last unit of one.
  const bool aligned = pack % block == 0 || block % pack == 0;
  return static_cast<int>(divide_up(aligned ? pack : pack + block - 1, block));
}

StageCost layer_cost(const fixed::Network& network, const fixed::Layer& layer,
                     const Mapping& mapping, int input_pack) {
  const int pack = mapping.pack;
  const int bits = layer.type.bits;
  const auto each_value = [&](int pipeline_depth, const Resources& unit) -> StageCost {
    return {layer.shape.size() / pack, pipeline_depth, control + unit * pack};
  };
  return std::visit(
      Overloaded{
          [&](const Input&) { return each_value(0, logic(bits)); },
          [&](const fixed::Linear& op) {
            return linear_cost(op, layer, network.source(layer), mapping, input_pack);
          },
          [&](const fixed::Pooling& op) {
            return pooling_cost(op, layer, network.source(layer), mapping);
          },
          [&](const fixed::Rectifier& op) {
            return op.slope.code == 0
                       ? each_value(1, conversion_to(layer.type))
                       : each_value(multiplier_depth, multiplier + conversion_to(layer.type));
          },
          [&](const fixed::Lookup& op) {
            return each_value(2, conversion_to(op.index) + any_rom(std::ssize(op.table), bits));
          },
          [&](const Add&) { return each_value(1, logic(bits + 2) + conversion_to(layer.type)); },
          [&](const Concat&) { return each_value(1, logic(bits) + conversion_to(layer.type) * 2); },
          [&](const Flatten&) { return StageCost{}; },
          [&](const fixed::Mask&) {
            StageCost cost =
                each_value(multiplier_depth, multiplier + logic(16) + conversion_to(layer.type));
            cost.resources += generator * mask_generators(pack) + logic(80);
            if (pack % units_per_mask_block != 0) cost.resources += multiplexer(4, 16) * pack;
            return cost;
          }},
      layer.op);
}

StageCost stage_cost(const Plan& plan, const Stage& stage) {
  const fixed::Layer& layer = plan.network.layers[stage.layer];
  const Stream& input = plan.streams[stage.inputs.empty() ? stage.outputs[0] : stage.inputs[0]];
  const std::int64_t classes = plan.network.classes();
  switch (stage.kind) {
    case StageKind::layer:
      return layer_cost(plan.network, layer, plan.mappings[stage.layer], input.pack);
    case StageKind::fork:
      return {input.words, 0, control + Resources{.ff = input.bits()}};
    case StageKind::cache:
      return {input.words, 1, control + logic(input.bits()) + any_ram(input.words, input.bits())};
    case StageKind::softmax:
      // Three loops over the classes, each with a pipeline to fill, and a logarithm.
      return {3 * classes + 8, 6,
              control * 3 + any_ram(classes, 16) * 2 + exponential() + logarithm + logic(128)};
    case StageKind::mean: {
      // The divider has 17 steps of 18 bits.
      StageCost cost{classes, static_cast<int>(classes) + plan.mean_levels() + 20,
                     control * 2 + logic(2 * 17 * 18) + multiplier + logarithm +
                         logic(36) * std::ssize(stage.inputs)};
      const int exits = plan.network.exits();
      cost.resources += any_ram(classes, 34) * exits;
      cost.closing_cycles = static_cast<int>(classes) + 16;
      if (exits == 1) return cost;
      // Each exit's largest sum is held against its threshold, and one more word leaves.
      cost.pipeline_depth += 4;
      cost.closing_cycles += 3;
      cost.resources += multiplier + logic(3 * 36) * exits + multiplexer(exits, 34);
      return cost;
    }
  }
  throw InternalError("unknown kind of stage");
}

Resources fifo_cost(const Stream& stream) {
  return fifo(stream.depth, stream.bits(), stream.storage());
}

Resources total_resources(const Plan& plan) {
  // The control registers and the two ports.
  Resources total{.lut = 300, .ff = 300};
  for (const Stage& stage : plan.stages) total += stage_cost(plan, stage).resources;
  for (const Stream& stream : plan.streams) total += fifo_cost(stream);
  return total;
}

}  // namespace bnnopt
