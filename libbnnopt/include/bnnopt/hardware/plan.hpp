#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "bnnopt/hardware/device.hpp"
#include "bnnopt/ir/fixed_network.hpp"

namespace bnnopt {

/// One multiplier of a linear layer, with its own copy of one bank of the line buffer.
struct Lane {
  /// The position in the output word that it adds to.
  int group = 0;
  /// It sees the channels whose number is this, modulo `Mapping::banks`.
  int bank = 0;
};

/// How one layer is laid out in hardware. All engines share it.
struct Mapping {
  /// Values per word of its output stream. It divides the channels.
  int pack = 1;
  /// Whether a pool's windows lie side by side, and it joins each word to its window's result as
  /// the word arrives. It then has a shift register for one row of results, and no line buffer.
  bool is_tiled = false;
  /// Input words in the line buffer of any other layer with a window: a power of two.
  int buffer_words = 0;
  bool buffer_in_block_ram = false;

  /// The rest is for linear layers, which make `pack` filters at a time. `banks` divides the
  /// input's pack.
  int banks = 1;
  /// Ordered by group, then by bank.
  std::vector<Lane> lanes;
  /// The cycles that each output word of a pixel takes.
  std::vector<int> word_steps;
  /// So many of the lanes, the last, multiply in LUTs and not in a DSP.
  int lut_lanes = 0;
  /// Where the lanes' tables are. See taps.hpp.
  bool taps_in_block_ram = false;

  /// The cycles that a pixel takes.
  [[nodiscard]] int steps() const;
  /// Of the tree that adds up the products of the largest group.
  [[nodiscard]] int adder_levels() const;
};

enum class StageKind {
  /// Computes a layer. That of the `Input` reads the input port.
  layer,
  /// Copies its input to each of its outputs.
  fork,
  /// Stores a deterministic value and gives it to its engine once per pass.
  cache,
  softmax,
  /// Takes every engine's probabilities, exit by exit within an engine, and writes the
  /// prediction of the exit that answers, and its entropy, to the output port.
  mean,
};
constexpr std::array<std::string_view, 5> names_of(StageKind) {
  return {"layer", "fork", "cache", "softmax", "mean"};
}

/// One process of the pipeline.
struct Stage {
  static constexpr int shared = -1;

  StageKind kind = StageKind::layer;
  /// The layer that it computes, or whose value it handles.
  int layer = 0;
  /// Engine e of K runs passes e, e + K, ... A `shared` stage runs once per image.
  int engine = shared;
  /// Positions in `Plan::streams`.
  std::vector<int> inputs;
  std::vector<int> outputs;
};

enum class Storage { shift_register, lut_ram, block_ram };

/// A FIFO with one writer and one reader. It carries a value pixel by pixel, channels last.
struct Stream {
  static constexpr int min_depth = 2;

  FixedType type;
  int pack = 1;
  /// Per image or, within an engine, per pass.
  int words = 0;
  int depth = min_depth;

  [[nodiscard]] int bits() const { return pack * type.bits; }
  [[nodiscard]] Storage storage() const;
};

/// An accelerator, in no particular language. Emitters print it and decide nothing.
struct Plan {
  fixed::Network network;
  Device device;
  Resources budget;
  /// What it was planned for. The hardware takes any number at run time.
  int samples = 1;
  int engines = 1;
  /// One per layer.
  std::vector<Mapping> mappings;
  /// Each comes after those that write its inputs.
  std::vector<Stage> stages;
  std::vector<Stream> streams;

  /// The samples that one pass of all engines gives.
  [[nodiscard]] int samples_per_round() const { return engines * network.exits(); }
  [[nodiscard]] int rounds() const { return (samples - 1) / samples_per_round() + 1; }
  /// How often per image `stage` handles its value.
  [[nodiscard]] int frames_of(const Stage& stage) const {
    return stage.engine == Stage::shared && stage.kind != StageKind::mean ? 1 : rounds();
  }
  /// Of the tree that adds up one round's probabilities for the last exit.
  [[nodiscard]] int mean_levels() const {
    return bits_for(std::int64_t{engines} * network.exit_policy.members(network.exits() - 1));
  }
  /// What the first stage makes of the input port's beats, one word of each.
  [[nodiscard]] const Stream& input_port() const { return streams[stages.front().outputs[0]]; }
};

inline constexpr int max_engines = 64;

/// The most cycles for which a line buffer holds back a new word from its reader, or a freed one
/// from its writer, so that the two never meet in the pipeline.
inline constexpr int buffer_lag = 4;

/// The copies of the mask generator that a dropout with `pack` values per word needs.
[[nodiscard]] int mask_generators(int pack);

/// The width of the signed sums or maxima of `layer`, which is a linear layer or a pool. They also
/// hold any product or input.
[[nodiscard]] int sum_bits(const fixed::Network& network, const fixed::Layer& layer);

/// Whether a memory of this size, for which the plan has no setting, is built from block RAM and
/// not from LUTs.
[[nodiscard]] bool uses_block_ram(std::int64_t words, int bits);

}  // namespace bnnopt
