#include "infer/sparse_kernel.hpp"

#include <array>

#include "common/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "infer/sparse_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bnnopt::onednn::infer::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Computes `Spots` vectors of each filter, in registers.
template <int Spots, int Chains, int Lanes = max_lanes>
void sum_tile(const SparseSums& sums, const SparseSums::Spot* spots, const float* source,
              const LayerCall& call, int first_filter, int end_filter) {
  const hn::CappedTag<float, Lanes> d;
  const auto slope = hn::Set(d, call.rectifier.slope);
  const auto ceiling = hn::Set(d, call.rectifier.ceiling);
  const std::int64_t plane = call.output->channel_stride();
  const float* residual = call.residual != nullptr ? call.residual->data : nullptr;
  float* output = call.output->data;
  const float* bases[Spots];
  for (int spot = 0; spot < Spots; ++spot) bases[spot] = source + spots[spot].source;

  const SparseSums::Term* term = sums.terms.data() + sums.starts[first_filter];
  for (int filter = first_filter; filter < end_filter; ++filter) {
    hn::Vec<decltype(d)> totals[Chains][Spots];
    for (int chain = 0; chain < Chains; ++chain) {
      for (auto& total : totals[chain]) total = hn::Set(d, chain == 0 ? sums.bias[filter] : 0.0F);
    }
    for (const auto* end = sums.terms.data() + sums.starts[filter + 1]; term != end;
         term += Chains) {
      for (int chain = 0; chain < Chains; ++chain) {
        const auto weight = hn::Set(d, term[chain].weight);
        for (int spot = 0; spot < Spots; ++spot) {
          totals[chain][spot] = hn::MulAdd(weight, hn::LoadU(d, bases[spot] + term[chain].offset),
                                           totals[chain][spot]);
        }
      }
    }
    for (int spot = 0; spot < Spots; ++spot) {
      const std::int64_t at = filter * plane + spots[spot].target;
      auto total = totals[0][spot];
      for (int chain = 1; chain < Chains; ++chain) total = hn::Add(total, totals[chain][spot]);
      if (residual != nullptr) total = hn::Add(total, hn::LoadU(d, residual + at));
      hn::StoreU(hn::Min(ceiling, hn::Max(total, hn::Mul(total, slope))), d, output + at);
    }
  }
}

void sum_planes(const SparseSums& sums, const float* source, const LayerCall& call,
                int first_filter, int end_filter) {
  // Each spot takes an address register, and x86 has too few for more.
  constexpr std::array by_size{sum_tile<1, 4>, sum_tile<2, 4>, sum_tile<3, 2>, sum_tile<4, 2>,
                               sum_tile<5, 1>, sum_tile<6, 1>, sum_tile<7, 1>, sum_tile<8, 1>};
  const std::int64_t spots = std::ssize(sums.spots);
  // A wide load would straddle two cache lines for the sake of lanes that nobody reads.
  if (spots == 1 && call.output->shape.pixels() * call.output->items <= 4) {
    sum_tile<1, 4, 4>(sums, sums.spots.data(), source, call, first_filter, end_filter);
    return;
  }
  std::int64_t done = 0;
  for (std::int64_t tiles = divide_up(spots, by_size.size()); tiles > 0; --tiles) {
    const std::int64_t size = divide_up(spots - done, tiles);
    by_size[size - 1](sums, &sums.spots[done], source, call, first_filter, end_filter);
    done += size;
  }
}

}  // namespace
}  // namespace bnnopt::onednn::infer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnnopt::onednn::infer {

SparseKernel sparse_kernel() { return BNNOPT_WIDEST(sum_planes); }

}  // namespace bnnopt::onednn::infer
#endif
