#include "train/kernels/sparse_backward.hpp"

#include <algorithm>

#include "common/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/kernels/sparse_backward.cpp"
#include <hwy/foreach_target.h>

#include "common/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bnnopt::onednn::HWY_NAMESPACE {
namespace {

// target += factor * source, over `rows` runs that lie a step apart in each.
HWY_INLINE void add_patch(int rows, int run, Floats factor, const float* source,
                          std::int64_t source_step, float* target, std::int64_t target_step) {
  // Rows are the inner loop, so that no load has to wait for a store that it partly overlaps.
  for (int i = 0; i < run; i += lanes) {
    const Floats share = hn::IfThenElseZero(hn::FirstN(floats, std::min(lanes, run - i)), factor);
    for (int row = 0; row < rows; ++row) {
      float* sum = target + row * target_step + i;
      store(hn::MulAdd(load(source + row * source_step + i), share, load(sum)), sum);
    }
  }
}

void sparse_backward(const SparseBackward& layer, const SparseBackward::Arrays& arrays) {
  const int rows = layer.rows;
  const int run = layer.run;
  for (std::int64_t pixel = 0; pixel < arrays.pooled_size; pixel += layer.filters) {
    for (std::int64_t filter = 0; filter < layer.filters; ++filter) {
      const std::int32_t winner = arrays.winners[pixel + filter];
      const float slope = arrays.pooled_dy[pixel + filter];
      if (winner < 0 || slope == 0) continue;
      const std::int64_t patch = layer.patch_starts[winner];
      const std::int64_t first_weight = filter * rows * run;
      add_patch(rows, run, splat(slope), arrays.padded_x + patch, layer.row_step,
                arrays.weight_gradient + first_weight, run);
      if (arrays.bias_gradient != nullptr) arrays.bias_gradient[filter] += slope;
      if (arrays.padded_dx == nullptr) continue;
      add_patch(rows, run, splat(slope), arrays.weights + first_weight, run,
                arrays.padded_dx + patch, layer.row_step);
    }
  }
}

}  // namespace
}  // namespace bnnopt::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnnopt::onednn {

SparseBackwardKernel sparse_backward_kernel() { return BNNOPT_WIDEST(sparse_backward); }

}  // namespace bnnopt::onednn
#endif
