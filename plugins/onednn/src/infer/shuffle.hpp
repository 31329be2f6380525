#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "infer/value.hpp"

namespace bnnopt::onednn::infer {

/// Floats in the vectors that our kernels use on this CPU.
[[nodiscard]] int vector_lanes();

/// Planes at equal distances.
struct Planes {
  float* first = nullptr;
  std::int64_t stride = 0;

  [[nodiscard]] Planes from(std::int64_t plane) const { return {first + plane * stride, stride}; }
};

inline Planes planes_of(const Value& value) { return {value.data, value.channel_stride()}; }

/// Makes each element of a plane from a few elements of another, by the same rule for all channels.
/// Padding, strides, pools and copies for each pass are all such rules. The rule is compiled into
/// loads and permutations of whole vectors, which are much faster than gathers.
class Shuffle {
 public:
  /// Where in the source plane `term` of target element `at` lies, or a negative number if nowhere.
  using Rule = std::function<std::int64_t(std::int64_t at, int term)>;

  /// For target planes of `size` elements, each with up to `terms` sources.
  Shuffle(std::int64_t size, int terms, const Rule& rule);

  /// For one term. An element without a source becomes 0.
  void copy(Planes source, Planes target, int channels) const;
  void sum(Planes source, Planes target, int channels) const;
  void maximum(Planes source, Planes target, int channels) const;

  /// A move loads one source vector, and picks one of its lanes or none for each target lane.
  struct Moves {
    /// Per target vector, where its moves end.
    std::vector<std::int64_t> ends;
    /// Per move.
    std::vector<std::int64_t> offsets;
    /// Per move and lane; negative for none.
    std::vector<std::int32_t> picks;
  };
  using Kernel = void(const Moves& moves, Planes source, Planes target, int channels);

 private:
  Moves moves_;
  Kernel* copy_;
  Kernel* sum_;
  Kernel* maximum_;
};

}  // namespace bnnopt::onednn::infer
