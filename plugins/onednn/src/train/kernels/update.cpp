#include "train/kernels/update.hpp"

#include <cmath>

#include "common/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/kernels/update.cpp"
#include <hwy/foreach_target.h>

#include "common/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bnnopt::onednn::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats constant(double value) { return splat(static_cast<float>(value)); }

// The state of a weight without a gradient decays into denormal numbers, which are slow.
HWY_INLINE Floats flushed(Floats values) {
  return hn::IfThenZeroElse(hn::Lt(hn::Abs(values), splat(1e-30F)), values);
}

void update(const UpdateStep& step, UpdateArrays arrays, std::int64_t begin, std::int64_t end) {
  const UpdateRule& rule = step.rule;
  const bool adam = rule.method == UpdateMethod::adamw;
  const auto unbiased = [&](double decay) { return 1 / (1 - std::pow(decay, step.number)); };
  const Floats momentum = constant(rule.momentum);
  const Floats gradient_share = constant(adam ? 1 - rule.momentum : 1);
  const Floats square_decay = constant(rule.second_momentum);
  const Floats square_share = constant(1 - rule.second_momentum);
  const Floats square_gain = constant(unbiased(rule.second_momentum));
  const Floats rate = constant(step.learning_rate * (adam ? unbiased(rule.momentum) : 1));
  const Floats coupled_decay = constant(adam ? 0 : rule.weight_decay);
  const Floats shrinkage = constant(adam ? 1 - step.learning_rate * rule.weight_decay : 1);

  for (std::int64_t i = begin; i < end; i += lanes) {
    Floats gradient = splat(0);
    for (const float* share : arrays.gradients) gradient = hn::Add(gradient, load(share + i));
    Floats value = load(arrays.values + i);
    const Floats square = hn::MulAdd(hn::Mul(gradient, gradient), square_share,
                                     hn::Mul(load(arrays.mean_square + i), square_decay));
    const Floats velocity = hn::MulAdd(hn::MulAdd(value, coupled_decay, gradient), gradient_share,
                                       hn::Mul(load(arrays.velocity + i), momentum));
    const Floats direction =
        adam ? hn::Div(velocity, hn::Add(hn::Sqrt(hn::Mul(square, square_gain)), splat(1e-8F)))
             : velocity;
    value = hn::NegMulAdd(direction, rate, hn::Mul(value, shrinkage));
    if (arrays.mask != nullptr) {
      const auto mask = hn::LoadU(hn::Rebind<std::uint8_t, FloatTag>(), arrays.mask + i);
      value = gated(value, hn::ConvertTo(floats, hn::PromoteTo(ints, mask)));
    }
    store(flushed(square), arrays.mean_square + i);
    store(flushed(velocity), arrays.velocity + i);
    store(value, arrays.values + i);
  }
}

}  // namespace
}  // namespace bnnopt::onednn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bnnopt::onednn {

UpdateKernel update_kernel() { return BNNOPT_WIDEST(update); }

}  // namespace bnnopt::onednn
#endif
