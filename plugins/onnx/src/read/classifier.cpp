#include "read/classifier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/ir/topology.hpp"
#include "bnnopt/ir/verify.hpp"
#include "metadata.hpp"
#include "read/fold.hpp"
#include "read/translate.hpp"

namespace bnnopt::onnx_io {

namespace {

std::vector<std::string> output_names(const Document& document) {
  if (document.metadata.contains(samples_key)) {
    throw Error(
        "it is a Bayesian export, whose dropout is spelled out; use the .bnn file that it came "
        "from, or the deterministic form");
  }
  std::vector<std::string> names;
  names.reserve(document.outputs.size());
  for (const Port& port : document.outputs) names.push_back(port.name);
  // Our own export's entropy follows from its probabilities.
  if (names == std::vector<std::string>{probabilities_output, entropy_output}) names.pop_back();
  if (names.empty()) throw Error("it has no output; export the model again");
  return names;
}

[[noreturn]] void refuse_output(const Document& document, const std::string& name,
                                std::string_view cause) {
  const auto maker = std::ranges::find_if(document.operators, [&](const Operator& op) {
    return std::ranges::count(op.outputs, name) > 0;
  });
  const std::string of = maker == document.operators.end() ? "" : " of the " + maker->label();
  throw Error(fmt::format("output '{}'{}: {}", name, of, cause));
}

// The tensors that those called `names` are computed from.
std::set<std::string> sources_of(const Document& document, const std::vector<std::string>& names) {
  const std::set<std::string> ends(names.begin(), names.end());
  std::set<std::string> sources;
  const auto is_needed = [&](const std::string& made) {
    return !made.empty() && (ends.contains(made) || sources.contains(made));
  };
  for (const Operator& op : document.operators | std::views::reverse) {
    if (std::ranges::any_of(op.outputs, is_needed))
      sources.insert(op.inputs.begin(), op.inputs.end());
  }
  return sources;
}

// The position of the output that all others lead to.
std::size_t final_output(const Document& document, const std::vector<std::string>& names,
                         const Translation& translation) {
  const std::vector<Value>& outputs = translation.outputs;
  // Scores say more than labels of the same layer.
  const auto depth = [](const Value& value) {
    return std::tuple(value.node, value.is_result(), value.form != Form::label);
  };
  const std::size_t last = std::ranges::max_element(outputs, {}, depth) - outputs.begin();
  // These include what leaves no layer behind, such as a shape or the sigmoid of a SiLU.
  const std::set<std::string> inner = sources_of(document, names);
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    if (index != last && inner.contains(names[index])) continue;
    const Value& output = outputs[index];
    try {
      if (output.is_constant()) throw Error("it does not depend on the image; leave it out");
      if (!output.is_result()) output.require_plain();
      const bool is_softmax = output.form != Form::plain && output.form != Form::label;
      if (is_softmax ? output.node != outputs[last].node
                     : !upstream_of(translation.draft.graph, {outputs[last].node})[output.node]) {
        throw Error(fmt::format("it is another head than '{}'; export the model with one of them",
                                names[last]));
      }
    } catch (const Error& error) {
      refuse_output(document, names[index], error.what());
    }
  }
  return last;
}

bool is_sigmoid(const Node& node) {
  return node.as<Activation>() != nullptr && node.as<Activation>()->function == Function::sigmoid;
}

NodeId logits_of(Draft& draft, const Value& scores) {
  const Shape shape = draft.shape(scores);
  if (shape.size() == 1) {
    const Node& last = draft.graph[scores.node];
    if (scores.form == Form::plain && is_sigmoid(last)) return last.inputs[0];
    throw Error(
        "it is one number per image, as a regressor gives; import a classifier, and end a binary "
        "one in a sigmoid");
  }
  const Array& view = *scores.array;
  const bool is_list = scores.form == Form::label ? shape.pixels() == 1
                                                  : std::ranges::count(view.dims, view.size()) == 1;
  if (!is_list || !std::ranges::is_sorted(view.values)) {
    throw Error(
        fmt::format("its {} values per image are no list of class scores; import a classifier",
                    text_of(view.dims)));
  }
  return draft.flattened(scores).node;
}

// sigmoid(z) is the second probability of softmax(-z / 2, z / 2). A row of zeros would be pruned.
void split_into_two_classes(Graph& graph) {
  const std::vector<float> halves{-0.5F, 0.5F};
  NodeId& exit = graph.outputs[0];
  if (graph[exit].weights() == nullptr) {
    exit = graph.add("classes", Dense{Tensor({2, 1}, halves)}, {exit});
    return;
  }
  for (Tensor* tensor : {graph[exit].weights(), graph[exit].bias()}) {
    *tensor = tensor->select(0, std::vector{0, 0});
    for (int row = 0; row < 2; ++row) {
      for (float& weight : tensor->row(row)) weight *= halves[row];
    }
  }
}

// Exporters' names are often missing, numbers or 200 letters long. These are the builder's.
void name_layers(Model& model) {
  std::map<std::string, int> counts;
  const auto rates = std::exchange(model.inactive_dropout, {});
  for (Node& node : model.graph.nodes) {
    std::string prefix(node.as<BatchNorm>() != nullptr ? "norm" : node.kind());
    if (const auto* activation = node.as<Activation>()) prefix = activation->family();
    const std::string name =
        node.inputs.empty() ? prefix : prefix + std::to_string(++counts[prefix]);
    if (node.as<Dropout>() != nullptr) model.inactive_dropout[name] = rates.at(node.name);
    node.name = name;
  }
}

}  // namespace

ImportedModel classifier_of(const Document& document) {
  const std::vector<std::string> names = output_names(document);
  Translation translation = translate(document, names);
  const std::size_t last = final_output(document, names, translation);
  NodeId logits = 0;
  try {
    logits = logits_of(translation.draft, translation.outputs[last]);
  } catch (const Error& error) {
    refuse_output(document, names[last], error.what());
  }
  Model model = fold(std::move(translation.draft), logits);
  if (model.graph.classes() == 1) split_into_two_classes(model.graph);
  model.graph = tidy(std::move(model.graph));
  name_layers(model);
  restore_facts(document, model);
  model.trained = model.imported = true;
  verify(model);
  return {std::move(model), std::move(translation.input)};
}

}  // namespace bnnopt::onnx_io
