#include "infer/shuffle.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "common/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "infer/shuffle.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bnnopt::onednn::infer::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

enum class Combine { copy, sum, maximum };

template <Combine How, int Channels>
HWY_INLINE void shuffle_block(const Shuffle::Moves& moves, Planes source, Planes target) {
  const hn::CappedTag<float, max_lanes> d;
  const hn::RebindToSigned<decltype(d)> di;
  const int lanes = hn::Lanes(d);
  const auto nothing =
      hn::Set(d, How == Combine::maximum ? std::numeric_limits<float>::lowest() : 0.0F);
  const std::int64_t* offset = moves.offsets.data();
  const std::int64_t* const first = offset;
  const std::int32_t* pick = moves.picks.data();
  float* to = target.first;
  for (const std::int64_t end : moves.ends) {
    hn::Vec<decltype(d)> results[Channels];
    for (auto& result : results) result = nothing;
    for (; offset < first + end; ++offset, pick += lanes) {
      const auto picks = hn::LoadU(di, pick);
      const auto picked = hn::RebindMask(d, hn::Gt(picks, hn::Set(di, -1)));
      const auto table = hn::IndicesFromVec(d, hn::And(picks, hn::Set(di, lanes - 1)));
      const float* from = source.first + *offset;
      for (int channel = 0; channel < Channels; ++channel) {
        auto term = hn::TableLookupLanes(hn::LoadU(d, from + channel * source.stride), table);
        if constexpr (How == Combine::sum) term = hn::Add(term, results[channel]);
        if constexpr (How == Combine::maximum) term = hn::Max(term, results[channel]);
        results[channel] = hn::IfThenElse(picked, term, results[channel]);
      }
    }
    for (int channel = 0; channel < Channels; ++channel)
      hn::StoreU(results[channel], d, to + channel * target.stride);
    to += lanes;
  }
}

template <Combine How>
void shuffle(const Shuffle::Moves& moves, Planes source, Planes target, int channels) {
  constexpr int block = 4;
  int done = 0;
  for (; done + block <= channels; done += block)
    shuffle_block<How, block>(moves, source.from(done), target.from(done));
  for (; done < channels; ++done)
    shuffle_block<How, 1>(moves, source.from(done), target.from(done));
}

void copy_planes(const Shuffle::Moves& moves, Planes source, Planes target, int channels) {
  shuffle<Combine::copy>(moves, source, target, channels);
}
void sum_planes(const Shuffle::Moves& moves, Planes source, Planes target, int channels) {
  shuffle<Combine::sum>(moves, source, target, channels);
}
void maximum_planes(const Shuffle::Moves& moves, Planes source, Planes target, int channels) {
  shuffle<Combine::maximum>(moves, source, target, channels);
}

int count_lanes() { return hn::Lanes(hn::CappedTag<float, max_lanes>()); }

}  // namespace
}  // namespace bnnopt::onednn::infer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnnopt::onednn::infer {

int vector_lanes() { return BNNOPT_WIDEST(count_lanes)(); }

Shuffle::Shuffle(std::int64_t size, int terms, const Rule& rule)
    : copy_(BNNOPT_WIDEST(copy_planes)),
      sum_(BNNOPT_WIDEST(sum_planes)),
      maximum_(BNNOPT_WIDEST(maximum_planes)) {
  constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();
  const int lanes = vector_lanes();
  std::vector<std::int64_t> sources(lanes);
  for (std::int64_t start = 0; start < size; start += lanes) {
    for (int term = 0; term < terms; ++term) {
      for (int lane = 0; lane < lanes; ++lane) {
        const std::int64_t source = start + lane < size ? rule(start + lane, term) : -1;
        sources[lane] = source < 0 ? none : source;
      }
      // Each move serves the lowest source that is left, and all within a vector's length of it.
      for (std::int64_t offset = 0; (offset = std::ranges::min(sources)) != none;) {
        moves_.offsets.push_back(offset);
        for (std::int64_t& source : sources) {
          const bool served = source - offset < lanes;
          moves_.picks.push_back(served ? static_cast<std::int32_t>(source - offset) : -1);
          if (served) source = none;
        }
      }
    }
    moves_.ends.push_back(std::ssize(moves_.offsets));
  }
}

void Shuffle::copy(Planes source, Planes target, int channels) const {
  copy_(moves_, source, target, channels);
}
void Shuffle::sum(Planes source, Planes target, int channels) const {
  sum_(moves_, source, target, channels);
}
void Shuffle::maximum(Planes source, Planes target, int channels) const {
  maximum_(moves_, source, target, channels);
}

}  // namespace bnnopt::onednn::infer
#endif
