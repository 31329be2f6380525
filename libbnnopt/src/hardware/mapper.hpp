#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "bnnopt/hardware/plan.hpp"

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

/// Chooses the cheapest mapping of each layer that meets a goal.
class Mapper {
 public:
  explicit Mapper(const fixed::Network& network);

  /// One per layer. They live as long as the mapper.
  [[nodiscard]] std::vector<const Mapping*> choose(const Goal& goal);

 private:
  struct Option {
    Mapping mapping;
    double busy_cycles;
    /// Those of them that come after its last input word.
    double tail_cycles;
    Resources resources;
  };
  // Layers whose output streams must have the same pack.
  struct Bundle {
    std::vector<int> packs;
    // Those that write or read the streams.
    std::vector<int> layers;
  };

  [[nodiscard]] std::vector<Option> make_options(int id, int input_pack, int pack);
  [[nodiscard]] std::pair<double, const Mapping*> best(int id, const std::vector<int>& packs,
                                                       const Goal& goal);

  const fixed::Network& network_;
  std::vector<int> bundle_of_;
  std::vector<Bundle> bundles_;
  // Per layer: by its input's pack and its own, and by its own pack and the banks.
  std::vector<std::map<std::pair<int, int>, std::vector<Option>>> options_;
  std::vector<std::map<std::pair<int, int>, std::vector<Mapping>>> foldings_;
};

}  // namespace bnnopt
