#pragma once

#include <vector>

#include "bnnopt/hardware/plan.hpp"

namespace bnnopt {

/// What one output row or column of a layer with a window reads, in words of its input. A pixel's
/// figures are the sums of its row's and its column's.
struct AxisReach {
  /// Where the window starts, which may be in the padding.
  int start = 0;
  /// No later window reads a word before this.
  int first = 0;
  /// One past the last word that it may read.
  int end = 0;
  /// Whether the other axis adds to `first`.
  bool follows = true;
};

/// The input has `pack` values per word.
[[nodiscard]] std::vector<AxisReach> row_reaches(const fixed::Network& network,
                                                 const fixed::Layer& layer, int pack);
[[nodiscard]] std::vector<AxisReach> column_reaches(const fixed::Network& network,
                                                    const fixed::Layer& layer, int pack);

/// The widths of those figures in the tables of a stage with a line buffer.
struct ReachLayout {
  /// Of `start`, which is taken modulo the size of the buffer.
  int address_bits = 0;
  /// Of `first` and `end`, and of the counts of words that they are held against.
  int count_bits = 0;
  /// The taps of each axis that have a bit for whether they lie in the image. One stands for all
  /// where a linear layer has no padding.
  int rows = 1;
  int columns = 1;

  [[nodiscard]] int entry_bits(int taps) const { return address_bits + 2 * count_bits + 1 + taps; }
};

[[nodiscard]] ReachLayout reach_layout(const fixed::Network& network, const fixed::Layer& layer,
                                       const Mapping& mapping, int pack);

}  // namespace bnnopt
