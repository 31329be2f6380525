#include "hardware/costs.hpp"

#include <algorithm>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/mask.hpp"
#include "bnnopt/base/overloaded.hpp"
#include "bnnopt/hardware/head.hpp"
#include "hardware/divide_up.hpp"

namespace bnnopt {

namespace {

// Counters and handshakes of any stage, and the address arithmetic of one with a window.
constexpr Resources control{.lut = 90, .ff = 80};
constexpr Resources window_control{.lut = 320, .ff = 260};
// 13 rounds of a 32-bit add and xor, 8 key additions, and a register after every other round.
constexpr Resources generator{.lut = 13 * 64 + 8 * 32, .ff = 7 * 64};
// The shifter that normalises its argument, and its tables.
constexpr Resources logarithm{.lut = 220, .ff = 90, .bram18 = 1};
constexpr Resources multiplier{.dsp = 1};

// Logic whose every output bit is registered.
Resources logic(std::int64_t bits) { return {.lut = bits, .ff = bits}; }

// Rounding and saturation.
Resources conversion(const FixedType& to) { return {.lut = 2 * to.bits + 4, .ff = to.bits}; }

Resources multiplexer(std::int64_t inputs, int bits) {
  return {.lut = bits * divide_up(inputs - 1, 3)};
}

// The shapes of a BRAM18 run from 512 x 36 to 16,384 x 1.
std::int64_t block_rams(std::int64_t words, int bits) {
  std::int64_t least = words * bits;
  for (int depth = 512; const int width : {36, 18, 9, 4, 2, 1}) {
    least = std::min(least, divide_up(words, depth) * divide_up(bits, width));
    depth *= 2;
  }
  return least;
}

// Eight LUTs hold 64 x 7 bits with a write port and a read port.
std::int64_t ram_luts(std::int64_t words, int bits) {
  const std::int64_t rows = divide_up(words, 64);
  return rows * divide_up(bits * 8, words <= 32 ? 14 : 7) + multiplexer(rows, bits).lut;
}

Resources ram(std::int64_t words, int bits, bool in_block_ram) {
  if (in_block_ram) return {.bram18 = block_rams(words, bits)};
  return {.lut = ram_luts(words, bits), .ff = bits};
}

Resources ram(std::int64_t words, int bits) {
  return ram(words, bits, uses_block_ram(words, bits));
}

Resources rom(std::int64_t words, int bits) {
  if (words == 1) return {};
  if (uses_block_ram(words, bits)) return ram(words, bits);
  // A short table has few distinct columns.
  const std::int64_t columns = words < 6 ? std::min(bits, (1 << words) - 2) : bits;
  return {.lut = columns * divide_up(words, 64), .ff = columns};
}

Resources exponential() {
  return multiplier + rom(256, head::probability.bits) * 2 + logic(head::probability.bits);
}

StageCost linear_cost(const fixed::Linear& op, const fixed::Layer& layer, const fixed::Layer& input,
                      const Mapping& mapping, int input_pack) {
  const int slots = input_pack / mapping.banks;
  const int bits = input.type.bits;
  const int address_bits = bits_for(mapping.buffer_words);
  const int index_bits =
      address_bits + bits_for(slots) + bits_for(op.window.y.size) + bits_for(op.window.x.size);
  const int steps = mapping.steps();
  Resources lane = multiplier +
                   ram(mapping.buffer_words, slots * bits, mapping.buffer_in_block_ram) +
                   rom(steps, op.weight_type.bits + index_bits) + multiplexer(slots, bits) +
                   logic(op.accumulator.bits);
  // A dense layer has neither a moving window nor padding to blank out.
  if (input.shape.pixels() > 1 || layer.stochastic) lane += logic(address_bits);
  if (op.window.taps() > 1)
    lane += logic(bits) + multiplexer(op.window.y.size + op.window.x.size, 1);
  const Resources group = logic(op.accumulator.bits) + conversion(layer.type) +
                          rom(std::ssize(mapping.word_steps), op.accumulator.bits);
  const std::int64_t lanes = std::ssize(mapping.lanes);
  return {std::max(layer.shape.pixels() * steps, input.shape.size() / input_pack),
          9 + bits_for(divide_up(lanes, mapping.pack)),
          window_control + lane * lanes + group * mapping.pack};
}

StageCost pooling_cost(const fixed::Pooling& op, const fixed::Layer& layer,
                       const fixed::Layer& input, const Mapping& mapping) {
  const bool averages = op.pool.reduction == Reduction::average;
  Resources unit = logic(op.accumulator.bits) * 2;
  if (averages) unit += multiplier * divide_up(op.accumulator.bits, 27) + conversion(layer.type);
  return {
      std::max(layer.shape.size() * op.pool.window.taps(), input.shape.size()) / mapping.pack,
      averages ? 9 : 5,
      window_control +
          ram(mapping.buffer_words, mapping.pack * input.type.bits, mapping.buffer_in_block_ram) +
          unit * mapping.pack};
}

}  // namespace

bool uses_block_ram(std::int64_t words, int bits) {
  return ram_luts(words, bits) > 120 * block_rams(words, bits);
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
          [&](const Input&) { return each_value(2, logic(bits)); },
          [&](const fixed::Linear& op) {
            return linear_cost(op, layer, network.source(layer), mapping, input_pack);
          },
          [&](const fixed::Pooling& op) {
            return pooling_cost(op, layer, network.source(layer), mapping);
          },
          [&](const fixed::Rectifier& op) {
            return op.slope.code == 0 ? each_value(2, conversion(layer.type))
                                      : each_value(5, multiplier + conversion(layer.type));
          },
          [&](const fixed::Lookup& op) {
            return each_value(4, conversion(op.index) + rom(std::ssize(op.table), bits));
          },
          [&](const Add&) { return each_value(3, logic(bits + 2) + conversion(layer.type)); },
          [&](const Concat&) { return each_value(2, logic(bits) + conversion(layer.type) * 2); },
          [&](const Flatten&) { return StageCost{}; },
          [&](const fixed::Mask&) {
            StageCost cost = each_value(11, multiplier + logic(16) + conversion(layer.type));
            cost.resources += generator * mask_generators(pack);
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
      return {input.words, 1, control + Resources{.ff = input.bits()}};
    case StageKind::cache:
      return {input.words + buffer_lag, 3,
              control + logic(input.bits()) + ram(input.words, input.bits())};
    case StageKind::softmax:
      // Three loops over the classes, each with a pipeline to fill, and a logarithm.
      return {3 * classes + 24, 1,
              control * 3 + ram(classes, 16) * 2 + exponential() * 2 + logarithm + logic(128)};
    case StageKind::mean:
      // The divider has 17 steps of 18 bits.
      return {classes + 4, static_cast<int>(classes) + 24,
              control * 2 + ram(classes, 34) + logic(2 * 17 * 18) + multiplier + logarithm +
                  logic(36) * std::ssize(stage.inputs)};
  }
  throw InternalError("unknown kind of stage");
}

Resources fifo_cost(const Stream& stream) {
  const int counter_bits = bits_for(stream.depth + 1);
  // Up to 32 words fit into one shift-register LUT per bit.
  if (stream.depth <= 32) return Resources{.lut = stream.bits()} + logic(counter_bits + 6);
  return ram(stream.depth, stream.bits()) + logic(3 * counter_bits + stream.bits());
}

Resources total_resources(const Plan& plan) {
  // The control registers and the two ports.
  Resources total{.lut = 300, .ff = 300};
  for (const Stage& stage : plan.stages) total += stage_cost(plan, stage).resources;
  for (const Stream& stream : plan.streams) total += fifo_cost(stream);
  return total;
}

}  // namespace bnnopt
