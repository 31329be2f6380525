#include "train/kernels/pool.hpp"

#include <span>

#include "common/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/kernels/pool.cpp"
#include <hwy/foreach_target.h>

#include "common/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bnnopt::onednn::HWY_NAMESPACE {
namespace {

using Links = std::span<const PixelLinks::Link>;

// Calls `visit(pixel, links, at, other)` for each vector of channels on this side. It lies at
// element `at`, and the same channels of the other side's first pixel lie at `other`.
template <class Visit>
HWY_INLINE void for_each_vector(const PixelLinks& all, int images, const Visit& visit) {
  const std::span pixels(all.of_pixel);
  const int channels = all.step();
  std::int64_t at = 0;
  for (std::int64_t image = 0; image < images / all.interleave; ++image) {
    const std::int64_t other = image * all.other_pixels * channels;
    for (int pixel = 0; pixel < std::ssize(pixels); ++pixel, at += channels) {
      const Links links = pixels[pixel];
      for (int channel = 0; channel < channels; channel += lanes)
        visit(pixel, links, at + channel, other + channel);
    }
  }
}

template <class T>
void max(const PixelLinks& inputs, int images, const void* x, float floor, void* y,
         std::int32_t* winners) {
  const std::int64_t channels = inputs.step();
  for_each_vector(inputs, images,
                  [=](int /*pixel*/, Links links, std::int64_t at, std::int64_t other) HWY_ATTR {
                    Floats best = splat(floor);
                    auto winner = hn::Set(ints, no_winner);
                    for (const auto& link : links) {
                      const Floats value = load<T>(x, other + link.pixel * channels);
                      winner = hn::IfThenElse(hn::RebindMask(ints, hn::Gt(value, best)),
                                              hn::Set(ints, link.pixel), winner);
                      best = hn::Max(best, value);
                    }
                    store<T>(best, y, at);
                    hn::StoreU(winner, ints, winners + at);
                  });
}

template <class T>
void max_backward(const PixelLinks& outputs, int images, const void* dy,
                  const std::int32_t* winners, void* dx) {
  const std::int64_t channels = outputs.step();
  for_each_vector(
      outputs, images, [=](int pixel, Links links, std::int64_t at, std::int64_t other) HWY_ATTR {
        Floats sum = splat(0);
        for (const auto& link : links) {
          const std::int64_t output = other + link.pixel * channels;
          const auto won = hn::Eq(hn::LoadU(ints, winners + output), hn::Set(ints, pixel));
          sum = hn::Add(sum, hn::IfThenElseZero(hn::RebindMask(floats, won), load<T>(dy, output)));
        }
        store<T>(sum, dx, at);
      });
}

template <class T>
void blend(const PixelLinks& all, int images, const void* source, void* target) {
  const std::int64_t channels = all.step();
  for_each_vector(
      all, images, [=](int /*pixel*/, Links links, std::int64_t at, std::int64_t other) HWY_ATTR {
        Floats sum = splat(0);
        for (const auto& link : links)
          sum = hn::MulAdd(load<T>(source, other + link.pixel * channels), splat(link.weight), sum);
        store<T>(sum, target, at);
      });
}

template <class T>
constexpr PoolKernels table_of{max<T>, max_backward<T>, blend<T>};

PoolKernels table(Element element) {
  return element == Element::f32 ? table_of<float> : table_of<Bf16>;
}

}  // namespace
}  // namespace bnnopt::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnnopt::onednn {

PoolKernels pool_kernels(Element element) { return BNNOPT_WIDEST(table)(element); }

}  // namespace bnnopt::onednn
#endif
