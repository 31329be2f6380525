#include <algorithm>

#include "read/operators.hpp"

namespace bnnopt::onnx_io {

namespace {

struct Rule {
  const char* type;
  Form first;
  // That of the second operand, which is one number per image.
  std::optional<Form> second;
  Form result;
};

using enum Form;

// A softmax is blind to a shift, so `shifted` and `log_probabilities` can serve as logits.
constexpr Rule rules[] = {
    {"Softmax", plain, {}, probabilities},
    {"Softmax", shifted, {}, probabilities},
    {"Softmax", log_probabilities, {}, probabilities},
    {"LogSoftmax", plain, {}, log_probabilities},
    {"LogSoftmax", shifted, {}, log_probabilities},
    {"LogSoftmax", log_probabilities, {}, log_probabilities},
    {"Log", probabilities, {}, log_probabilities},
    {"Exp", log_probabilities, {}, probabilities},
    {"ReduceMax", plain, {}, maximum},
    {"Sub", plain, maximum, shifted},
    {"Exp", plain, {}, exponentials},
    {"Exp", shifted, {}, exponentials},
    {"ReduceSum", exponentials, {}, sum},
    {"Div", exponentials, sum, probabilities},
    {"Log", sum, {}, log_sum},
    {"ReduceLogSumExp", plain, {}, log_sum},
    {"ReduceLogSumExp", shifted, {}, log_sum},
    {"Add", log_sum, maximum, log_sum},
    {"Add", maximum, log_sum, log_sum},
    {"Sub", plain, log_sum, log_probabilities},
    {"Sub", shifted, log_sum, log_probabilities},
    {"ArgMax", plain, {}, label},
    {"ArgMax", probabilities, {}, label},
    {"ArgMax", log_probabilities, {}, label},
};

bool follows(const Rule& rule, const std::vector<Value>& operands) {
  const Value& first = operands.front();
  if (first.is_constant() || first.form != rule.first) return false;
  if (!rule.second) return true;
  const Value& second = operands.back();
  return second.form == *rule.second && second.node == first.node &&
         second.batch_axis == first.batch_axis &&
         (second.rank() == first.rank() || first.batch_axis == Value::none);
}

}  // namespace

std::optional<Value> softmax_step(const Call& call, const std::string& type,
                                  const std::vector<Value>& operands) {
  const auto* rule = std::ranges::find_if(
      rules, [&](const Rule& entry) { return entry.type == type && follows(entry, operands); });
  if (rule == std::end(rules)) return {};
  const Value& first = operands.front();
  Value result = first.of(first.node);
  result.form = rule->result;
  result.origin = first.origin.empty() ? call.op.label() : first.origin;
  return result;
}

}  // namespace bnnopt::onnx_io
