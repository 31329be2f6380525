#include <algorithm>
#include <cmath>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "read/formula.hpp"
#include "read/operators.hpp"

namespace bnnopt::onnx_io {

namespace {

struct Elementwise {
  const char* type;
  // 0 for any number.
  int operands;
  double (*formula)(const Arguments&);
};

using X = const Arguments&;

constexpr Elementwise table[] = {
    {"Abs", 1, [](X x) { return std::abs(x[0]); }},
    {"Ceil", 1, [](X x) { return std::ceil(x[0]); }},
    {"Erf", 1, [](X x) { return std::erf(x[0]); }},
    {"Exp", 1, [](X x) { return std::exp(x[0]); }},
    {"Floor", 1, [](X x) { return std::floor(x[0]); }},
    {"Log", 1, [](X x) { return std::log(x[0]); }},
    {"Neg", 1, [](X x) { return -x[0]; }},
    {"Reciprocal", 1, [](X x) { return 1 / x[0]; }},
    {"Sqrt", 1, [](X x) { return std::sqrt(x[0]); }},
    {"Add", 2, [](X x) { return x[0] + x[1]; }},
    {"Sub", 2, [](X x) { return x[0] - x[1]; }},
    {"Mul", 2, [](X x) { return x[0] * x[1]; }},
    {"Div", 2, [](X x) { return x[0] / x[1]; }},
    {"Mod", 2, [](X x) { return x[0] - std::floor(x[0] / x[1]) * x[1]; }},
    {"Pow", 2, [](X x) { return std::pow(x[0], x[1]); }},
    {"PRelu", 2, [](X x) { return x[0] > 0 ? x[0] : x[0] * x[1]; }},
    {"Equal", 2, [](X x) { return x[0] == x[1] ? 1.0 : 0.0; }},
    {"Greater", 2, [](X x) { return x[0] > x[1] ? 1.0 : 0.0; }},
    {"Less", 2, [](X x) { return x[0] < x[1] ? 1.0 : 0.0; }},
    {"Where", 3, [](X x) { return x[0] != 0 ? x[1] : x[2]; }},
    {"Max", 0, [](X x) { return std::max(x[0], x[1]); }},
    {"Min", 0, [](X x) { return std::min(x[0], x[1]); }},
    {"Sum", 0, [](X x) { return x[0] + x[1]; }},
};

Value sum_of_layers(Draft& draft, Value left, Value right, bool subtracts) {
  if (left.array->values != right.array->values)
    throw Error("its inputs have their elements in different orders; add them before flattening");
  if (draft.shape(left) != draft.shape(right)) {
    left = draft.flattened(left);
    right = draft.flattened(right);
  }
  if (subtracts)
    right.node = draft.add_step(right.node, Affine::uniform(draft.shape(right).channels, -1, 0));
  return left.of(draft.add(Add{}, {left.node, right.node}));
}

// `formula` is affine in the operand at `position`, and the other one is a constant.
Value step_per_channel(Draft& draft, const Formula& formula, const std::vector<Value>& operands,
                       int position) {
  const auto [view, numbers] = draft.by_channel(operands[position], *operands[1 - position].array);
  Affine step;
  for (const double number : numbers) {
    Arguments arguments{number, number};
    arguments.at(position) = 0;
    step.offset.push_back(formula(arguments));
    arguments.at(position) = 1;
    step.scale.push_back(formula(arguments) - step.offset.back());
  }
  return view.of(draft.add_step(view.node, std::move(step)));
}

// slopes * x + (1 - slopes) * relu(x).
Value prelu_per_channel(Call& call, const Value& x, const Value& slopes) {
  const Value rest = arithmetic(call, "Sub", {Value::constant({{}, {1}}), slopes});
  const Value positive = arithmetic(call, "Max", {x, Value::constant({{}, {0}})});
  return arithmetic(
      call, "Add",
      {arithmetic(call, "Mul", {x, slopes}), arithmetic(call, "Mul", {positive, rest})});
}

// What layers can do for plain operands that make no activation.
std::optional<Value> as_layer(Call& call, const Elementwise& op,
                              const std::vector<Value>& operands) {
  Draft& draft = call.draft;
  const std::string_view type = op.type;
  if (type == "PRelu" && operands[1].is_constant())
    return prelu_per_channel(call, operands[0], operands[1]);
  const bool adds = type == "Add" || type == "Sum" || type == "Sub";
  if (!adds && type != "Mul" && type != "Div") return {};
  if (operands[1].is_constant()) return step_per_channel(draft, op.formula, operands, 0);
  if (operands[0].is_constant() && type != "Div")
    return step_per_channel(draft, op.formula, operands, 1);
  if (adds) return sum_of_layers(draft, operands[0], operands[1], type == "Sub");
  return {};
}

// Before opset 7 the second operand could start at any axis of the first.
Value second_operand(Call& call) {
  const Value& value = call.input(1);
  if (call.opset >= 7) return value;
  call.allow("broadcast");
  const int spare = call.input(0).rank() - value.rank();
  // A slope was one per channel.
  const std::int64_t axis = call.integer("axis", call.op.type == "PRelu" ? 1 : spare);
  if (axis < 0 || axis >= spare) return value;
  Dims dims = call.draft.full_dims(value);
  dims.insert(dims.end(), spare - axis, 1);
  return call.draft.reshaped(value, dims);
}

Value translate(Call& call, const Elementwise& op) {
  if (call.op.type == "Mod" && call.flag("fmod"))
    throw Error("its attribute 'fmod' is not supported; export the model with constant folding");
  Value first = call.input(0);
  if (op.operands == 0) {
    for (int index = 1; index < call.input_count(); ++index)
      first = arithmetic(call, op.type, {first, call.input(index)});
    return first;
  }
  std::vector<Value> operands{first};
  if (op.operands > 1) operands.push_back(second_operand(call));
  if (op.operands > 2) operands.push_back(call.input(2));
  return arithmetic(call, op.type, std::move(operands));
}

}  // namespace

Value arithmetic(Call& call, const std::string& type, std::vector<Value> operands) {
  const Elementwise& op =
      *std::ranges::find_if(table, [&](const Elementwise& entry) { return entry.type == type; });
  if (std::optional<Value> step = softmax_step(call, type, operands)) {
    // An exponential may also be a part of an ELU or a sigmoid.
    if (step->form == Form::exponentials) {
      if (const auto result = apply_formula(call, op.formula, operands))
        step->curves = result->curves;
    }
    return *step;
  }
  operands = aligned(call.draft, std::move(operands));
  std::optional<Value> result = apply_formula(call, op.formula, operands);
  if (result && (result->form == Form::plain ||
                 std::ranges::count(operands, Form::plain, &Value::form) < std::ssize(operands)))
    return *result;
  for (const Value& operand : operands) operand.require_plain();
  if (std::optional<Value> layer = as_layer(call, op, operands)) {
    if (result && call.draft.shape(*layer) == call.draft.shape(*result))
      layer->curves = result->curves;
    return *layer;
  }
  if (result) return *result;
  throw Error(
      "no layer computes it: two layers can only be added, and constants that differ between "
      "elements can only scale and shift; use a model without it");
}

Translators arithmetic_translators() {
  Translators translators;
  for (const Elementwise& op : table)
    translators[op.type] = [&op](Call& call) { return translate(call, op); };
  return translators;
}

}  // namespace bnnopt::onnx_io
