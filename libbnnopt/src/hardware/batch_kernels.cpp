#include "hardware/batch_kernels.hpp"

#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "hardware/batch_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bnnopt::batch::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, images>;
using Vector = hn::Vec<Tag>;

HWY_INLINE Vector converted(Vector value, const Conversion& to, double steps_per_unit) {
  const Tag d;
  const Vector code = hn::Floor(hn::MulAdd(value, hn::Set(d, steps_per_unit), hn::Set(d, 0.5)));
  return hn::Min(hn::Max(hn::Mul(code, hn::Set(d, to.step)), hn::Set(d, to.lowest)),
                 hn::Set(d, to.highest));
}

void convert_all(std::span<Element> values, const Conversion& conversion) {
  const Tag d;
  const Conversion to = conversion;
  for (Element& value : values) {
    for (std::size_t lane = 0; lane < images; lane += hn::Lanes(d))
      hn::Store(converted(hn::Load(d, value.of + lane), to, 1 / to.step), d, value.of + lane);
  }
}

// Several pixels at once share each weight, and keep the multipliers' pipelines full.
template <int Pixels>
void filter_pixels(const Element* input, const std::int64_t* origins,
                   std::span<const Filter> filters, Conversion to, Element* output) {
  const Tag d;
  for (std::size_t lane = 0; lane < images; lane += hn::Lanes(d)) {
    const Element* windows[Pixels];
    for (int p = 0; p < Pixels; ++p) windows[p] = input + origins[p];
    for (std::size_t f = 0; f < filters.size(); ++f) {
      Vector sums[Pixels];
      for (Vector& sum : sums) sum = hn::Set(d, filters[f].bias);
      for (const Term& term : filters[f].terms) {
        const Vector weight = hn::Set(d, term.weight);
        for (int p = 0; p < Pixels; ++p)
          sums[p] = hn::MulAdd(weight, hn::Load(d, windows[p][term.offset].of + lane), sums[p]);
      }
      for (int p = 0; p < Pixels; ++p)
        hn::Store(converted(sums[p], to, 1 / to.step), d, output[p * filters.size() + f].of + lane);
    }
  }
}

void filter_all(const Element* input, std::span<const std::int64_t> origins,
                std::span<const Filter> filters, const Conversion& to, Element* output) {
  std::size_t pixel = 0;
  for (; pixel + 8 <= origins.size(); pixel += 8)
    filter_pixels<8>(input, &origins[pixel], filters, to, output + pixel * filters.size());
  for (; pixel + 4 <= origins.size(); pixel += 4)
    filter_pixels<4>(input, &origins[pixel], filters, to, output + pixel * filters.size());
  for (; pixel < origins.size(); ++pixel)
    filter_pixels<1>(input, &origins[pixel], filters, to, output + pixel * filters.size());
}

}  // namespace bnnopt::batch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnnopt::batch {

HWY_EXPORT(convert_all);
HWY_EXPORT(filter_all);

void convert(std::span<Element> values, const Conversion& conversion) {
  HWY_DYNAMIC_DISPATCH(convert_all)(values, conversion);
}

void apply_filters(const Element* input, std::span<const std::int64_t> origins,
                   std::span<const Filter> filters, const Conversion& conversion, Element* output) {
  HWY_DYNAMIC_DISPATCH(filter_all)(input, origins, filters, conversion, output);
}

}  // namespace bnnopt::batch
#endif
