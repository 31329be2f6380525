#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "bnnopt/hardware/planner.hpp"

namespace bnnopt {

/// What a DSP slice and a BRAM18 count for, in LUTs.
struct Prices {
  double dsp;
  double bram18;

  [[nodiscard]] double of(const Resources& resources) const {
    return dsp * static_cast<double>(resources.dsp) + static_cast<double>(resources.lut) +
           bram18 * static_cast<double>(resources.bram18);
  }
};

struct Goal {
  int engines;
  int rounds;
  Prices prices;
  /// No stage should be busy for more cycles per image.
  double interval;
  /// The LUTs that it is worth to save `interval` cycles in which stages wait for one another.
  double haste;
};

/// A layer's mapping, in a form that is quick to copy and to compare.
struct Choice {
  /// It lives as long as the mapper, and leaves the memories open.
  const Mapping* folding = nullptr;
  int buffer_words = 0;
  bool buffer_in_block_ram = false;
  bool taps_in_block_ram = false;

  [[nodiscard]] Mapping mapping() const;
  bool operator==(const Choice&) const = default;
};

/// Chooses the cheapest mapping of each layer that meets a goal.
class Mapper {
 public:
  Mapper(const fixed::Network& network, LutMultipliers lut_multipliers);

  /// One per layer.
  [[nodiscard]] std::vector<Choice> choose(const Goal& goal);

 private:
  struct Option {
    Choice choice;
    double busy_cycles;
    /// Those of them that come after its last input word.
    double tail_cycles;
    /// With its memories in LUTs, and what changes if one of them is in block RAM.
    Resources resources;
    Resources buffer_change;
    Resources taps_change;
  };
  // Those of one layer between two packs, and the best of them for the goal of that number.
  struct Options {
    std::vector<Option> all;
    std::int64_t goal_number = 0;
    std::pair<double, Choice> cheapest;
  };
  // Layers whose output streams must have the same pack.
  struct Bundle {
    std::vector<int> packs;
    // Those that write or read the streams.
    std::vector<int> layers;
  };

  [[nodiscard]] std::vector<Option> make_options(int id, int input_pack, int pack);
  [[nodiscard]] std::pair<double, Choice> best(int id, const std::vector<int>& packs,
                                               const Goal& goal);

  const fixed::Network& network_;
  LutMultipliers lut_multipliers_;
  int stochastic_linears_ = 0;
  std::int64_t goal_number_ = 0;
  std::vector<int> bundle_of_;
  std::vector<Bundle> bundles_;
  // Per layer: by its input's pack and its own, and by its own pack and the banks.
  std::vector<std::map<std::pair<int, int>, Options>> options_;
  std::vector<std::map<std::pair<int, int>, std::vector<Mapping>>> foldings_;
};

}  // namespace bnnopt
