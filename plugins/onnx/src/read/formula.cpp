#include "read/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "bnnopt/base/error.hpp"

namespace bnnopt::onnx_io {

namespace {

// Files hold constants such as 1/6 as floats, some after printing them with six digits.
constexpr double activation_tolerance = 1e-5;
constexpr double rounding_tolerance = 1e-9;
constexpr std::size_t max_curves = 16;
constexpr double far = 0x1p30;

// Dense where activations bend, and far enough out to show any clipping.
std::vector<double> probes() {
  std::vector<double> points;
  for (int eighth = -64; eighth <= 64; ++eighth) points.push_back(eighth / 8.0);
  for (int exponent = -20; exponent <= 30; ++exponent) {
    points.push_back(std::ldexp(1, exponent));
    points.push_back(-points.back());
  }
  return points;
}

// A curve as scale * activation(source) + offset.
struct Match {
  NodeId source = 0;
  std::optional<Activation> activation;
  double scale = 1;
  double offset = 0;

  [[nodiscard]] double inner(double x) const { return activation ? (*activation)(x) : x; }
  [[nodiscard]] double tolerance() const {
    return activation ? activation_tolerance : rounding_tolerance;
  }
  [[nodiscard]] bool has_step() const {
    return std::max(std::abs(scale - 1), std::abs(offset)) > tolerance();
  }
  // A step often folds away, and an activation never does.
  [[nodiscard]] int cost() const { return (has_step() ? 2 : 0) + (activation ? 1 : 0); }
};

std::optional<Match> match(const Curve& curve, const std::vector<double>& points) {
  const auto at = [&](double x) {
    return curve.samples[std::ranges::find(points, x) - points.begin()];
  };
  const double rise = at(1) - at(0);
  const auto fitted = [&](const std::optional<Activation>& activation) -> std::optional<Match> {
    Match found{curve.source, activation};
    found.scale = rise / (found.inner(1) - found.inner(0));
    found.offset = at(0) - found.scale * found.inner(0);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const double inner = found.inner(points[i]);
      const double gap = std::abs(found.scale * inner + found.offset - curve.samples[i]);
      // The scale is a difference, and carries the offset's rounding.
      const double unit =
          found.tolerance() * std::abs(found.scale) + 1e-14 * std::abs(found.offset);
      if (!std::isfinite(gap) || gap > unit * (1 + std::abs(inner))) return {};
    }
    return found;
  };
  if (auto line = fitted(std::nullopt)) return line;
  std::optional<Match> best;
  for (std::size_t index = 0; index < names_of(Function{}).size(); ++index) {
    Activation activation{static_cast<Function>(index)};
    if (activation.function == Function::leaky_relu) activation.slope = (at(0) - at(-1)) / rise;
    if (activation.function == Function::elu) activation.slope = (at(0) - at(-far)) / rise;
    if (activation.function == Function::hard_sigmoid)
      activation.slope = (at(0.25) - at(-0.25)) * 2 / (at(far) - at(-far));
    const auto found = activation.has_valid_slope() ? fitted(activation) : std::nullopt;
    // A SELU is also an ELU with a step.
    if (found && (!best || found->cost() < best->cost())) best = found;
  }
  return best;
}

// Makes `value` plain if one of its curves is known.
void recognize(Draft& draft, Value& value, const std::vector<double>& points) {
  std::optional<Match> best;
  for (const Curve& curve : value.curves) {
    // Among equals, an activation takes the earliest source, so that it replaces the most. A step
    // takes the latest, which may have it folded in.
    const std::optional<Match> found = match(curve, points);
    if (found && (!best || found->cost() < best->cost() ||
                  (found->cost() == best->cost() && found->has_step())))
      best = found;
  }
  if (!best) return;
  value.form = Form::plain;
  value.origin.clear();
  value.node = best->activation ? draft.add(*best->activation, {best->source}) : best->source;
  if (best->has_step()) {
    value.node = draft.add_step(
        value.node, Affine::uniform(draft.shape(value).channels, best->scale, best->offset));
  }
}

std::vector<Curve> curves_of(const Value& value, const std::vector<double>& points) {
  std::vector<Curve> curves = value.curves;
  if (value.form == Form::plain && std::ranges::count(curves, value.node, &Curve::source) == 0)
    curves.push_back({value.node, points});
  if (curves.size() > max_curves) curves.erase(curves.begin());
  return curves;
}

// Each operand's samples as a function of `source`, or nothing if one is no such function.
std::optional<std::vector<Arguments>> arguments_from(NodeId source,
                                                     const std::vector<Value>& operands,
                                                     const std::vector<double>& points) {
  std::vector<Arguments> arguments(points.size());
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const Value& operand = operands[index];
    const std::vector<Curve> curves =
        operand.is_constant()
            ? std::vector<Curve>{{source, std::vector(points.size(), operand.array->values[0])}}
            : curves_of(operand, points);
    const auto curve = std::ranges::find(curves, source, &Curve::source);
    if (curve == curves.end()) return {};
    for (std::size_t i = 0; i < points.size(); ++i) arguments[i].at(index) = curve->samples[i];
  }
  return arguments;
}

Dims common_dims(const std::vector<Value>& operands) {
  Dims dims;
  for (const Value& operand : operands) dims = broadcast_dims(dims, operand.dims());
  return dims;
}

Array evaluate(const Formula& formula, const std::vector<Value>& operands) {
  Array result{.dims = common_dims(operands), .integer = true};
  std::int64_t limit = max_computed_size;
  for (const Value& operand : operands) limit = std::max(limit, operand.array->size());
  result.values.resize(element_count(result.dims, limit));
  std::vector<Array> spread;
  for (const Value& operand : operands) {
    spread.push_back(broadcast(*operand.array, result.dims));
    result.integer &= operand.array->integer;
  }
  for (std::int64_t at = 0; at < result.size(); ++at) {
    Arguments arguments{};
    for (std::size_t i = 0; i < spread.size(); ++i) arguments.at(i) = spread[i].values[at];
    result.values[at] = result.integer ? std::trunc(formula(arguments)) : formula(arguments);
  }
  return result;
}

}  // namespace

std::vector<Value> aligned(const Draft& draft, std::vector<Value> operands) {
  const Dims dims = common_dims(operands);
  std::optional<int> batch_axis;
  for (Value& operand : operands) {
    if (operand.is_constant()) continue;
    if (operand.array->integer)
      throw Error("it computes with whole numbers; cast the image to float first");
    Dims full = draft.full_dims(operand);
    full.insert(full.begin(), dims.size() - full.size(), 1);
    operand = draft.reshaped(operand, full);
    if (operand.dims() != dims || operand.batch_axis != batch_axis.value_or(operand.batch_axis)) {
      throw Error(fmt::format(
          "it would repeat a layer's value of {} to {}, as squeeze-and-excitation or constants for "
          "each image do; use a model without that",
          text_of(operand.dims()), text_of(dims)));
    }
    batch_axis = operand.batch_axis;
  }
  return operands;
}

std::optional<Value> apply_formula(Call& call, const Formula& formula,
                                   const std::vector<Value>& operands) {
  const auto view = std::ranges::find_if_not(operands, &Value::is_constant);
  if (view == operands.end()) return Value::constant(evaluate(formula, operands));
  Value result = view->of(view->node);
  result.form = Form::formula;
  for (const Value& operand : operands) {
    const std::vector<double>& values = operand.array->values;
    if (operand.is_constant() ? std::ranges::count(values, values[0]) < std::ssize(values)
                              : values != view->array->values)
      return {};
    if (result.origin.empty()) result.origin = operand.origin;
  }
  if (result.origin.empty()) result.origin = call.op.label();
  const std::vector<double> points = probes();
  for (const Curve& curve : curves_of(*view, points)) {
    const auto arguments = arguments_from(curve.source, operands, points);
    if (!arguments) continue;
    Curve& made = result.curves.emplace_back(Curve{curve.source, points});
    std::ranges::transform(*arguments, made.samples.begin(), formula);
  }
  if (result.curves.empty()) return {};
  recognize(call.draft, result, points);
  return result;
}

}  // namespace bnnopt::onnx_io
