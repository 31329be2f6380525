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

// 1 / sqrt(2 pi).
constexpr float normal_peak = 0.39894228F;

HWY_INLINE Floats sigmoid(Floats x) {
  const Floats half = splat(0.5F);
  return hn::MulAdd(hn::Tanh(floats, hn::Mul(x, half)), half, half);
}

HWY_INLINE Floats sigmoid_derivative(Floats y) { return hn::Mul(y, hn::Sub(splat(1), y)); }

HWY_INLINE Floats hard_sigmoid(Floats slope, Floats x) {
  return hn::Min(splat(1), rectified(hn::MulAdd(x, slope, splat(0.5F))));
}

HWY_INLINE Floats hard_sigmoid_derivative(Floats slope, Floats y) {
  return gated(gated(slope, y), hn::Sub(splat(1), y));
}

HWY_INLINE Floats elu(Floats slope, Floats x) {
  const Floats below = hn::Mul(slope, hn::Expm1(floats, hn::Min(x, splat(0))));
  return hn::IfThenElse(hn::Lt(x, splat(0)), below, x);
}

HWY_INLINE Floats elu_derivative(Floats gain, Floats slope, Floats y) {
  return hn::IfThenElse(hn::Gt(y, splat(0)), gain, hn::MulAdd(gain, slope, y));
}

HWY_INLINE Floats normal_density(Floats x) {
  return hn::Mul(splat(normal_peak), hn::Exp(floats, hn::Mul(hn::Mul(x, x), splat(-0.5F))));
}

// Abramowitz and Stegun's 26.2.17, which is within 1e-7.
HWY_INLINE Floats normal_distribution(Floats x) {
  const Floats t = hn::Div(splat(1), hn::MulAdd(hn::Abs(x), splat(0.2316419F), splat(1)));
  Floats sum = splat(0);
  for (const float term : {1.330274429F, -1.821255978F, 1.781477937F, -0.356563782F, 0.31938153F})
    sum = hn::Mul(hn::Add(sum, splat(term)), t);
  const Floats tail = hn::Mul(sum, normal_density(x));
  return hn::IfThenElse(hn::Lt(x, splat(0)), tail, hn::Sub(splat(1), tail));
}

// `gelu_tanh` is x * sigmoid(x * this), and with 3 times `cubic` this is that argument's
// derivative.
HWY_INLINE Floats gelu_factor(float cubic, Floats x) {
  return hn::Mul(splat(4 * normal_peak), hn::MulAdd(hn::Mul(x, x), splat(cubic), splat(1)));
}

HWY_INLINE Floats apply(Function function, Floats slope, Floats x) {
  switch (function) {
    case Function::relu:
      return rectified(x);
    case Function::relu6:
      return hn::Min(splat(6), rectified(x));
    case Function::leaky_relu:
      return hn::Max(x, hn::Mul(x, slope));
    case Function::sigmoid:
      return sigmoid(x);
    case Function::tanh:
      return hn::Tanh(floats, x);
    case Function::elu:
      return elu(slope, x);
    case Function::selu:
      return hn::Mul(splat(selu_gain), elu(splat(selu_slope), x));
    case Function::hard_sigmoid:
      return hard_sigmoid(slope, x);
    case Function::hard_swish:
      return hn::Mul(x, hard_sigmoid(splat(1.0F / 6), x));
    case Function::silu:
      return hn::Mul(x, sigmoid(x));
    case Function::gelu:
      return hn::Mul(x, normal_distribution(x));
    case Function::gelu_tanh:
      return hn::Mul(x, sigmoid(hn::Mul(x, gelu_factor(gelu_cubic, x))));
  }
  __builtin_unreachable();
}

HWY_INLINE Floats derivative(Function function, Floats slope, Floats kept) {
  const Floats one = splat(1);
  // Each function uses only the name that `derives_from_input` gives it.
  const Floats x = kept;
  const Floats y = kept;
  switch (function) {
    case Function::relu:
      return gated(one, y);
    case Function::relu6:
      return gated(gated(one, y), hn::Sub(splat(6), y));
    case Function::leaky_relu:
      return hn::Max(gated(one, y), slope);
    case Function::sigmoid:
      return sigmoid_derivative(y);
    case Function::tanh:
      return hn::NegMulAdd(y, y, one);
    case Function::elu:
      return elu_derivative(one, slope, y);
    case Function::selu:
      return elu_derivative(splat(selu_gain), splat(selu_slope), y);
    case Function::hard_sigmoid:
      return hard_sigmoid_derivative(slope, y);
    case Function::hard_swish: {
      const Floats gate = hard_sigmoid(splat(1.0F / 6), x);
      return hn::MulAdd(x, hard_sigmoid_derivative(splat(1.0F / 6), gate), gate);
    }
    case Function::silu: {
      const Floats gate = sigmoid(x);
      return hn::MulAdd(x, sigmoid_derivative(gate), gate);
    }
    case Function::gelu:
      return hn::MulAdd(x, normal_density(x), normal_distribution(x));
    case Function::gelu_tanh: {
      const Floats gate = sigmoid(hn::Mul(x, gelu_factor(gelu_cubic, x)));
      return hn::MulAdd(hn::Mul(x, gelu_factor(3 * gelu_cubic, x)), sigmoid_derivative(gate), gate);
    }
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
void activate_backward(const Activation& op, const void* kept, const void* dy, void* dx,
                       std::int64_t count) {
  const Function function = op.function;
  const Floats slope = splat(static_cast<float>(op.slope));
  for (std::int64_t i = 0; i < count; i += lanes) {
    store<T>(hn::Mul(load<T>(dy, i), derivative(function, slope, load<T>(kept, i))), dx, i);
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
