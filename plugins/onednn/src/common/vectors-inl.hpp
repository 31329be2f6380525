// Compiled once per instruction set, which is why it has this guard and not `#pragma once`.
#if defined(BNNOPT_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BNNOPT_VECTORS_INL
#undef BNNOPT_VECTORS_INL
#else
#define BNNOPT_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace bnnopt::onednn::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The upper half of a float.
using Bf16 = std::uint16_t;

using FloatTag = hn::ScalableTag<float>;
using Floats = hn::Vec<FloatTag>;
constexpr FloatTag floats;
constexpr hn::RebindToSigned<FloatTag> ints;
constexpr hn::RebindToUnsigned<FloatTag> words;
constexpr hn::Rebind<Bf16, FloatTag> halves;
constexpr int lanes = hn::MaxLanes(floats);

HWY_INLINE Floats load(const float* source) { return hn::LoadU(floats, source); }
HWY_INLINE void store(Floats values, float* target) { hn::StoreU(values, floats, target); }

HWY_INLINE Floats load(const Bf16* source) {
  return hn::BitCast(floats, hn::ShiftLeft<16>(hn::PromoteTo(words, hn::LoadU(halves, source))));
}

/// Rounds to nearest, where Highway 1.0 would truncate.
HWY_INLINE void store(Floats values, Bf16* target) {
  const auto rounded = hn::Add(hn::BitCast(words, values), hn::Set(words, 0x8000));
  hn::StoreU(hn::TruncateTo(halves, hn::ShiftRight<16>(rounded)), halves, target);
}

/// The vector at element `index` of an array of `T`.
template <class T>
HWY_INLINE Floats load(const void* array, std::int64_t index) {
  return load(static_cast<const T*>(array) + index);
}
template <class T>
HWY_INLINE void store(Floats values, void* array, std::int64_t index) {
  store(values, static_cast<T*>(array) + index);
}

HWY_INLINE Floats splat(float value) { return hn::Set(floats, value); }

/// `values` where `gate` is positive, and zero elsewhere.
HWY_INLINE Floats gated(Floats values, Floats gate) {
  return hn::IfThenElseZero(hn::Gt(gate, splat(0)), values);
}

/// Unlike Max, it lets a NaN through, so that divergence reaches the loss.
HWY_INLINE Floats rectified(Floats values) {
  return hn::IfThenZeroElse(hn::Lt(values, splat(0)), values);
}

}  // namespace bnnopt::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
