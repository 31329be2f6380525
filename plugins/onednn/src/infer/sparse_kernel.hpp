#pragma once

#include <cstdint>
#include <vector>

#include "infer/value.hpp"

namespace bnnopt::onednn::infer {

/// A pruned layer as sums of shifted planes: a filter's output vector is its bias plus, for each
/// of its terms, the weight times the vector at `source + spot.source + term.offset`.
struct SparseSums {
  struct Term {
    std::int32_t offset;
    float weight;
  };
  /// Where one vector of every output plane reads and writes.
  struct Spot {
    std::int64_t source;
    std::int64_t target;
  };

  /// In the order of their targets, since a row's last vector spills into the next row.
  std::vector<Spot> spots;
  /// Each filter has a multiple of `chains()`.
  std::vector<Term> terms;
  /// Per filter where its terms start, and then where the last filter's end.
  std::vector<std::int64_t> starts;
  const float* bias = nullptr;

  /// Few vectors cannot hide an addition's latency, so each is summed in up to this many parts.
  [[nodiscard]] int chains() const { return spots.size() <= 2 ? 4 : 2; }
};

/// Writes the output planes from `first_filter` up to `end_filter`.
using SparseKernel = void (*)(const SparseSums& sums, const float* source, const LayerCall& call,
                              int first_filter, int end_filter);
[[nodiscard]] SparseKernel sparse_kernel();

}  // namespace bnnopt::onednn::infer
