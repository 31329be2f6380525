#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "bnnopt/ir/model.hpp"

namespace bnnopt {

enum class Pruning {
  /// Removes `rate` of the multiply-accumulates, wherever they matter least.
  cost_aware,
  /// Removes ⌊rate · n⌋ of each layer's n weights, the smallest, as HEART'25 does.
  uniform,
  /// Removes `rate` of the multiply-accumulates by removing whole channels.
  channels,
};
constexpr std::array<std::string_view, 3> names_of(Pruning) {
  return {"cost-aware", "uniform", "channels"};
}

struct PruneOptions {
  /// βp, in [0, 1). It refers to the dense network, and weights that are zero count as removed.
  double rate = 0;
  Pruning method = Pruning::cost_aware;
};

/// For each node and each of its weights, how much the loss would suffer without it.
using Saliency = std::vector<std::vector<float>>;
/// For each node and each of its weights, 1 if it stays and 0 if it is pruned.
using Masks = std::vector<std::vector<std::uint8_t>>;

/// Chooses the weights to prune. No layer loses all of its weights, and each of several exits keeps
/// a path from the image, for which a few more weights may stay than `rate` allows. If `saliency`
/// is empty, LAMP scores (Lee et al., ICLR'21) stand in. Throws `Error` if the rate is out of
/// reach.
[[nodiscard]] Masks choose_masks(const Graph& graph, const PruneOptions& options,
                                 const Saliency& saliency = {});

/// Brings back the pruned weights in most `demand` per multiply-accumulate, until only `rate` of
/// the multiply-accumulates are gone (as in RigL: Evci et al., ICML'20). All that `masks` keep
/// stay.
[[nodiscard]] Masks regrow(const Graph& graph, const Masks& masks, double rate, Saliency demand);

/// Prunes in one step, without training. `fit` prunes gradually, which loses far less accuracy.
[[nodiscard]] Model prune(Model model, const PruneOptions& options);

}  // namespace bnnopt
