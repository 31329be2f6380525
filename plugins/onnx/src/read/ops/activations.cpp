#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "bnnopt/base/error.hpp"
#include "read/formula.hpp"
#include "read/operators.hpp"

namespace bnnopt::onnx_io {

namespace {

// Exporters write this for "no bound".
constexpr double unbounded = std::numeric_limits<float>::max();

Value mapped(Call& call, const Value& value, const std::function<double(double)>& function) {
  const Formula formula = [&](const Arguments& x) { return function(x[0]); };
  if (auto result = apply_formula(call, formula, aligned(call.draft, {value}))) return *result;
  value.require_plain();
  throw InternalError("a plain value is a function of itself");
}

Value scaled(Call& call, const Value& value, double scale, double offset) {
  return mapped(call, value, [=](double x) { return scale * x + offset; });
}

// Any bounds are a ReLU's or a ReLU6's between two affine steps.
Value clipped(Call& call, const Value& value, double low, double high) {
  const auto clip = [=](double x) { return std::min(std::max(x, low), high); };
  Value direct = mapped(call, value, clip);
  if (direct.form == Form::plain || value.form != Form::plain) return direct;
  const bool has_low = low > -unbounded;
  const bool has_both = has_low && high < unbounded;
  const double start = has_low ? low : high;
  const double direction = has_low ? 1 : -1;
  const double unit = has_both ? (high - low) / 6 : direction;
  const Value moved = scaled(call, value, 1 / unit, -start / unit);
  return scaled(call, mapped(call, moved, Activation{has_both ? Function::relu6 : Function::relu}),
                unit, start);
}

Value clip(Call& call) {
  return clipped(call, call.input(0), call.real("min", -unbounded, 1),
                 call.real("max", unbounded, 2));
}

Value hard_sigmoid(Call& call) {
  return clipped(call, scaled(call, call.input(0), call.real("alpha", 0.2), call.real("beta", 0.5)),
                 0, 1);
}

Value celu(Call& call) {
  const double alpha = call.real("alpha", 1);
  if (alpha <= 0) throw Error(fmt::format("its alpha is {}; use a positive one", alpha));
  const Value inner = scaled(call, call.input(0), 1 / alpha, 0);
  return scaled(call, mapped(call, inner, Activation{Function::elu, 1}), alpha, 0);
}

Value selu(Call& call) {
  const Activation elu{Function::elu, call.real("alpha", selu_slope)};
  const double gain = call.real("gamma", selu_gain);
  return mapped(call, call.input(0), [&](double x) { return gain * elu(x); });
}

Value gelu(Call& call) {
  const std::string kind = call.text("approximate", "none");
  if (kind != "none" && kind != "tanh")
    throw Error(fmt::format("its approximation '{}' is unknown; use 'none' or 'tanh'", kind));
  return mapped(call, call.input(0),
                Activation{kind == "tanh" ? Function::gelu_tanh : Function::gelu});
}

Value swish(Call& call) {
  const double alpha = call.real("alpha", 1);
  return mapped(call, call.input(0),
                [=](double x) { return x * Activation{Function::sigmoid}(alpha * x); });
}

Translator fixed(Function function) {
  return [=](Call& call) { return mapped(call, call.input(0), Activation{function}); };
}

Translator sloped(Function function, double fallback) {
  return [=](Call& call) {
    return mapped(call, call.input(0), Activation{function, call.real("alpha", fallback)});
  };
}

}  // namespace

Translators activation_translators() {
  return {{"Celu", celu},
          {"Clip", clip},
          {"Elu", sloped(Function::elu, 1)},
          {"Gelu", gelu},
          {"HardSigmoid", hard_sigmoid},
          {"HardSwish", fixed(Function::hard_swish)},
          {"LeakyRelu", sloped(Function::leaky_relu, 0.01)},
          {"Relu", fixed(Function::relu)},
          {"Selu", selu},
          {"Sigmoid", fixed(Function::sigmoid)},
          {"Swish", swish},
          {"Tanh", fixed(Function::tanh)}};
}

}  // namespace bnnopt::onnx_io
