#include "train/kernels/norm.hpp"

#include "common/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/kernels/norm.cpp"
#include <hwy/foreach_target.h>

#include "common/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bnnopt::onednn::HWY_NAMESPACE {
namespace {

// Calls `visit(element, column)` for each vector of each row.
template <class Visit>
HWY_INLINE void for_each_vector(Rows rows, const Visit& visit) {
  for (std::int64_t start = 0; start < rows.count * rows.length; start += rows.length) {
    for (int column = 0; column < rows.length; column += lanes) visit(start + column, column);
  }
}

HWY_INLINE Floats apply(RowAffine affine, int column, Floats x) {
  return hn::MulAdd(x, load(affine.factor + column), load(affine.offset + column));
}

template <class T>
HWY_INLINE Floats arriving(const NormGradient& gradient, std::int64_t at, int column, Floats x) {
  Floats g = load<T>(gradient.dy, at);
  if (gradient.more_dy != nullptr) g = hn::Add(g, load<T>(gradient.more_dy, at));
  if (gradient.y != nullptr) return gated(g, load<T>(gradient.y, at));
  return gradient.recomputed.factor != nullptr ? gated(g, apply(gradient.recomputed, column, x))
                                               : g;
}

template <class T>
void moments(Rows rows, const void* x, const float* pivot, float* sums, float* squares) {
  for_each_vector(rows, [=](std::int64_t at, int column) HWY_ATTR {
    const Floats offset = hn::Sub(load<T>(x, at), load(pivot + column));
    store(hn::Add(offset, load(sums + column)), sums + column);
    store(hn::MulAdd(offset, offset, load(squares + column)), squares + column);
  });
}

template <class T>
void forward(Rows rows, const void* x, RowAffine affine, const void* residual, bool relu, void* y) {
  for_each_vector(rows, [=](std::int64_t at, int column) HWY_ATTR {
    Floats value = apply(affine, column, load<T>(x, at));
    if (residual != nullptr) value = hn::Add(value, load<T>(residual, at));
    store<T>(relu ? rectified(value) : value, y, at);
  });
}

template <class T>
void gradient_sums(Rows rows, const void* x, NormGradient gradient, const float* mean, float* sums,
                   float* products, void* g) {
  for_each_vector(rows, [=](std::int64_t at, int column) HWY_ATTR {
    const Floats input = load<T>(x, at);
    const Floats slope = arriving<T>(gradient, at, column, input);
    store(hn::Add(slope, load(sums + column)), sums + column);
    store(hn::MulAdd(slope, hn::Sub(input, load(mean + column)), load(products + column)),
          products + column);
    if (g != nullptr) store<T>(slope, g, at);
  });
}

template <class T>
void backward(Rows rows, const void* x, NormGradient gradient, const float* factor,
              RowAffine correction, void* dx) {
  for_each_vector(rows, [=](std::int64_t at, int column) HWY_ATTR {
    const Floats input = load<T>(x, at);
    store<T>(hn::MulAdd(arriving<T>(gradient, at, column, input), load(factor + column),
                        apply(correction, column, input)),
             dx, at);
  });
}

template <class T>
constexpr NormKernels table_of{moments<T>, forward<T>, gradient_sums<T>, backward<T>};

NormKernels table(Element element) {
  return element == Element::f32 ? table_of<float> : table_of<Bf16>;
}

}  // namespace
}  // namespace bnnopt::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnnopt::onednn {

NormKernels norm_kernels(Element element) { return BNNOPT_WIDEST(table)(element); }

}  // namespace bnnopt::onednn
#endif
