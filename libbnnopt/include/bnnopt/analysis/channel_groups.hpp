#pragma once

#include <vector>

#include "bnnopt/ir/graph.hpp"

namespace bnnopt {

/// Channels of several layers that can only be removed together, because a residual add, a batch
/// norm or a depthwise convolution ties them.
struct ChannelGroup {
  int width = 0;
  /// Channels that must go at once: more than one at a grouped convolution, one from each run.
  int unit_size = 1;
  /// The image's colours, in any order, and the classes cannot change, nor what is tied to them.
  bool fixed = false;
  /// Whether they are fixed only since they look like colours.
  bool only_colours = false;
  /// Whether a convolution makes these channels.
  bool convolutional = false;

  [[nodiscard]] int units() const { return width / unit_size; }
};

/// The removable unit that a channel belongs to.
struct ChannelUnit {
  int group = 0;
  int unit = 0;
};

struct ChannelGroups {
  std::vector<ChannelGroup> groups;
  /// For each node and each channel of its value.
  std::vector<std::vector<ChannelUnit>> units;
};

[[nodiscard]] ChannelGroups find_channel_groups(const Graph& graph);

}  // namespace bnnopt
