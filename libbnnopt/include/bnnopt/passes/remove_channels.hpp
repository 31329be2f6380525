#pragma once

#include <vector>

#include "bnnopt/analysis/channel_groups.hpp"
#include "bnnopt/ir/model.hpp"

namespace bnnopt {

/// For each channel group and each of its units, whether it stays.
using KeptUnits = std::vector<std::vector<bool>>;

/// Returns `model` without the other units, in every layer that they pass through.
[[nodiscard]] Model keep_units(Model model, const ChannelGroups& channels, const KeptUnits& kept);

/// Removes the channels that only pruned weights read. Without dropout the outputs stay the same.
/// With it their distribution does, but units are numbered anew and so draw other masks.
[[nodiscard]] Model remove_unread_channels(Model model);

}  // namespace bnnopt
