#include "train/kernels/elementwise.hpp"

#include "common/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/kernels/elementwise.cpp"
#include <hwy/foreach_target.h>

#include "common/vectors-inl.hpp"

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace bnnopt::onednn::HWY_NAMESPACE {
namespace {

template <class T>
void from_floats(const float* source, void* target, std::int64_t count) {
  for (std::int64_t i = 0; i < count; i += lanes) store<T>(load(source + i), target, i);
}

template <class T>
void to_floats(const void* source, float* target, std::int64_t count) {
  for (std::int64_t i = 0; i < count; i += lanes) store(load<T>(source, i), target + i);
}

template <class T>
void add(const void* left, const void* right, void* sum, std::int64_t count) {
  for (std::int64_t i = 0; i < count; i += lanes)
    store<T>(hn::Add(load<T>(left, i), load<T>(right, i)), sum, i);
}

template <class T>
void multiply(const void* source, const float* factors, std::int64_t period, void* target,
              std::int64_t count) {
  for (std::int64_t start = 0; start < count; start += period) {
    for (std::int64_t i = 0; i < period; i += lanes) {
      store<T>(hn::Mul(load<T>(source, start + i), load(factors + i)), target, start + i);
    }
  }
}

HWY_INLINE Floats apply(Function function, Floats slope, Floats x) {
  const Floats half = splat(0.5F);
  switch (function) {
    case Function::relu:
      return rectified(x);
    case Function::relu6:
      return hn::Min(splat(6), rectified(x));
    case Function::leaky_relu:
      return hn::Max(x, hn::Mul(x, slope));
    case Function::sigmoid:
      return hn::MulAdd(hn::Tanh(floats, hn::Mul(x, half)), half, half);
    case Function::tanh:
      return hn::Tanh(floats, x);
  }
  __builtin_unreachable();
}

HWY_INLINE Floats derivative(Function function, Floats slope, Floats y) {
  const Floats one = splat(1);
  switch (function) {
    case Function::relu:
      return gated(one, y);
    case Function::relu6:
      return gated(gated(one, y), hn::Sub(splat(6), y));
    case Function::leaky_relu:
      return hn::Max(gated(one, y), slope);
    case Function::sigmoid:
      return hn::Mul(y, hn::Sub(one, y));
    case Function::tanh:
      return hn::NegMulAdd(y, y, one);
  }
  __builtin_unreachable();
}

template <class T>
void activate(const Activation& op, const void* x, void* y, std::int64_t count) {
  const Function function = op.function;
  const Floats slope = splat(static_cast<float>(op.slope));
  for (std::int64_t i = 0; i < count; i += lanes)
    store<T>(apply(function, slope, load<T>(x, i)), y, i);
}

template <class T>
void activate_backward(const Activation& op, const void* y, const void* dy, void* dx,
                       std::int64_t count) {
  const Function function = op.function;
  const Floats slope = splat(static_cast<float>(op.slope));
  for (std::int64_t i = 0; i < count; i += lanes) {
    store<T>(hn::Mul(load<T>(dy, i), derivative(function, slope, load<T>(y, i))), dx, i);
  }
}

template <class T>
constexpr ElementwiseKernels table_of{from_floats<T>, to_floats<T>, add<T>,
                                      multiply<T>,    activate<T>,  activate_backward<T>};

ElementwiseKernels table(Element element) {
  return element == Element::f32 ? table_of<float> : table_of<Bf16>;
}

}  // namespace
}  // namespace bnnopt::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnnopt::onednn {

ElementwiseKernels elementwise_kernels(Element element) { return BNNOPT_WIDEST(table)(element); }

}  // namespace bnnopt::onednn
#endif
