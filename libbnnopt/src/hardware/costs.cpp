#include "hardware/costs.hpp"

#include <algorithm>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/mask.hpp"
#include "bnnopt/base/overloaded.hpp"
#include "bnnopt/hardware/head.hpp"
#include "bnnopt/hardware/reach.hpp"
#include "bnnopt/hardware/taps.hpp"
#include "hardware/divide_up.hpp"
#include "hardware/primitives.hpp"

namespace bnnopt {

namespace {

using namespace primitive;

// These are Yosys's figures for the Verilog modules, less what depends on their sizes.
constexpr Resources control{.lut = 8, .ff = 8};
constexpr Resources settings{.lut = 340, .ff = 240};
constexpr Resources round_counter{.lut = 90, .ff = 18};
constexpr Resources mask_counters{.lut = 110, .ff = 120};
constexpr Resources generator{.lut = 1090, .ff = 896};
constexpr Resources logarithm{.lut = 110, .ff = 76, .bram18 = 1};
constexpr Resources exponential_tables{.lut = 96, .ff = 31};
// 17 steps of a long division, and the sum of the entropy.
constexpr Resources divider{.lut = 760, .ff = 450};

Resources registers(std::int64_t bits) { return {.ff = bits}; }

// Between registers.
Resources multiplier(int bits, int other_bits) {
  return dsp_multiplier(bits, other_bits) + Resources{.lut = 1, .ff = 2 * (bits + other_bits)};
}

Resources conversion_to(const FixedType& type) { return conversion(type.bits); }

Resources any_ram(std::int64_t words, int bits) {
  return ram(words, bits, uses_block_ram(words, bits));
}

Resources any_rom(std::int64_t words, int bits) {
  return rom(words, bits, uses_block_ram(words, bits));
}

// Adds or compares `count` values with those of `distance` words earlier.
Resources reduction(int count, int bits, std::int64_t distance, bool adds) {
  const Resources ring =
      distance > 1 ? ram(distance, count * bits, false) : registers(count * bits);
  return ring + Resources{.lut = count * (adds ? 2 * bits : 7 * bits / 4)};
}

Resources sweep_cost(const fixed::Network& network, const fixed::Layer& layer,
                     const Mapping& mapping, int input_pack) {
  const ReachLayout layout = reach_layout(network, layer, mapping, input_pack);
  const auto table = [&](int entries, int taps) {
    // Half of its columns are constant, or the same as another.
    const int bits = layout.entry_bits(taps);
    return uses_block_ram(entries, bits) ? rom(entries, bits, true) : rom(entries, bits / 2, false);
  };
  return Resources{.lut = 10 * layout.count_bits + 8,
                   .ff = 9 * layout.count_bits + input_pack * network.source(layer).type.bits} +
         table(layer.shape.height, layout.rows) + table(layer.shape.width, layout.columns);
}

Resources lut_lane(const fixed::Linear& op, const FixedType& input) {
  return lut_multiplier(op.weight_type.bits, input.bits + 1);
}

StageCost linear_cost(const fixed::Network& network, const fixed::Linear& op,
                      const fixed::Layer& layer, const Mapping& mapping, int input_pack) {
  const fixed::Layer& input = network.source(layer);
  const int slots = input_pack / mapping.banks;
  const int bits = input.type.bits;
  const int sum = sum_bits(network, layer);
  const TapLayout tap = tap_layout(op, mapping, input_pack);
  const int steps = mapping.steps();
  const int lanes = static_cast<int>(mapping.lanes.size());
  const auto table = [&](int lane_bits) {
    return rom(steps, lanes * lane_bits + 1, mapping.taps_in_block_ram);
  };
  const Resources indexing =
      table(tap.bits()) - table(tap.weight_bits) +
      (multiplexer(slots, bits) + logic(tap.offset_bits + 2) + registers(2 * tap.slot_bits)) *
          lanes;
  const Resources lane = ram(mapping.buffer_words, slots * bits, mapping.buffer_in_block_ram) +
                         registers(2 * tap.weight_bits) + multiplier(bits + 1, tap.weight_bits);
  // Each lane brings an adder, and the last of a group is its accumulator.
  const Resources arithmetic = logic(sum) * lanes + lane * lanes +
                               (logic(sum) + conversion_to(layer.type)) * mapping.pack +
                               (lut_lane(op, input.type) - Resources{.dsp = 1}) * mapping.lut_lanes;
  return {std::max(layer.shape.pixels() * steps, input.shape.size() / input_pack),
          linear_depth + mapping.adder_levels(),
          control * 3 + sweep_cost(network, layer, mapping, input_pack) + arithmetic + indexing +
              table(tap.weight_bits) + any_rom(std::ssize(mapping.word_steps), mapping.pack * sum),
          indexing};
}

StageCost pooling_cost(const fixed::Network& network, const fixed::Pooling& op,
                       const fixed::Layer& layer, const Mapping& mapping) {
  const fixed::Layer& input = network.source(layer);
  const bool averages = op.pool.reduction == Reduction::average;
  const int pack = mapping.pack;
  const int bits = sum_bits(network, layer);
  const int pixel_words = layer.shape.channels / pack;
  StageCost cost{input.shape.size() / pack, mapping.is_tiled ? tile_pool_depth : window_pool_depth,
                 control * 4 + conversion_to(layer.type) * pack};
  if (mapping.is_tiled) {
    // It joins once along the row and once down the column.
    cost.resources += reduction(pack, bits, pixel_words, averages) +
                      reduction(pack, bits, layer.shape.width * pixel_words, averages);
  } else {
    cost.busy_cycles =
        std::max(cost.busy_cycles, layer.shape.pixels() * pixel_words * op.pool.window.taps());
    cost.resources +=
        sweep_cost(network, layer, mapping, pack) + reduction(pack, bits, 1, averages) +
        ram(mapping.buffer_words, pack * input.type.bits, mapping.buffer_in_block_ram);
  }
  if (!averages) return cost;
  cost.pipeline_depth += multiplier_depth;
  cost.resources += multiplier(bits, op.reciprocal_type.bits + 1) * pack;
  return cost;
}

StageCost mean_cost(const Plan& plan) {
  const int classes = plan.network.classes();
  const int exits = plan.network.exits();
  const int bits = head::probability.bits + plan.mean_levels();
  StageCost cost{.busy_cycles = classes,
                 .pipeline_depth = classes + plan.mean_levels() + 20,
                 .resources = control * 3 + round_counter + divider + logarithm +
                              multiplier(18, 18) + reduction(exits, 34, classes, true),
                 .closing_cycles = classes + 16};
  for (int exit = 0; exit < exits; ++exit)
    cost.resources += logic(bits) * plan.engines * (1 + plan.network.exit_policy.members(exit));
  if (exits == 1) return cost;
  // Each exit's sums are held against its threshold, and one more word leaves.
  cost.pipeline_depth += 4;
  cost.closing_cycles += 3;
  cost.resources += multiplier(18, 18) + logic(60) * exits + multiplexer(exits, 52);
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
  const Resources converting = conversion_to(layer.type);
  const auto each_value = [&](int pipeline_depth, const Resources& unit) -> StageCost {
    return {layer.shape.size() / pack, pipeline_depth, control + unit * pack};
  };
  return std::visit(
      Overloaded{
          [&](const Input&) { return each_value(0, {}); },
          [&](const fixed::Linear& op) {
            return linear_cost(network, op, layer, mapping, input_pack);
          },
          [&](const fixed::Pooling& op) { return pooling_cost(network, op, layer, mapping); },
          [&](const fixed::Rectifier& op) {
            if (op.slope.code == 0) return each_value(1, logic(bits) + converting);
            return each_value(multiplier_depth,
                              logic(2 * bits) + multiplier(bits + 1, 18) + converting);
          },
          [&](const fixed::Lookup& op) {
            return each_value(2, logic(op.index.bits) + any_rom(std::ssize(op.table), bits));
          },
          [&](const Add&) { return each_value(1, logic(bits + 3) + converting); },
          [&](const Concat&) { return each_value(1, logic(bits) + converting * 2); },
          [&](const Flatten&) { return StageCost{}; },
          [&](const fixed::Mask&) {
            const Resources scaling = multiplier(bits + 1, fixed::Mask::gain_type.bits + 1);
            StageCost cost =
                each_value(multiplier_depth, scaling + converting + Resources{.lut = 12});
            cost.resources += round_counter + mask_counters + generator * mask_generators(pack);
            if (pack % units_per_mask_block != 0) cost.resources += multiplexer(4, 16) * pack;
            return cost;
          }},
      layer.op);
}

StageCost stage_cost(const Plan& plan, const Stage& stage) {
  const fixed::Layer& layer = plan.network.layers[stage.layer];
  const Stream& input = plan.streams[stage.inputs.empty() ? stage.outputs[0] : stage.inputs[0]];
  switch (stage.kind) {
    case StageKind::layer:
      return layer_cost(plan.network, layer, plan.mappings[stage.layer], input.pack);
    case StageKind::fork:
      return {input.words, 0, {.lut = 2}};
    case StageKind::cache:
      return {input.words, 1,
              control + round_counter + logic(input.bits()) + any_ram(input.words, input.bits())};
    case StageKind::softmax:
      // It goes over the classes three times, and waits once for a logarithm.
      return {3 * input.words + 8, 6,
              logic(120) + any_ram(input.words, input.bits()) + exponential_tables +
                  multiplier(18, 18) + logarithm};
    case StageKind::mean:
      return mean_cost(plan);
  }
  throw InternalError("unknown kind of stage");
}

Resources fifo_cost(const Stream& stream) {
  return fifo(stream.depth, stream.bits(), stream.storage());
}

Resources total_resources(const Plan& plan) {
  // The result port has a FIFO of its own.
  Resources total = settings + fifo(Stream::min_depth, 33, Storage::lut_ram);
  for (const Stage& stage : plan.stages) total += stage_cost(plan, stage).resources;
  for (const Stream& stream : plan.streams) total += fifo_cost(stream);
  return total;
}

}  // namespace bnnopt
