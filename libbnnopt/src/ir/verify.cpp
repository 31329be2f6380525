#include "bnnopt/ir/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <type_traits>

#include "bnnopt/base/error.hpp"
#include "bnnopt/ir/topology.hpp"

namespace bnnopt {

namespace {

bool all_finite(std::span<const float> values) {
  // Counting, unlike stopping at the first, lets the compiler use vectors.
  return std::ranges::count_if(values, [](float value) { return !std::isfinite(value); }) == 0;
}

[[noreturn]] void reject(const Node& node, std::string_view cause) {
  throw Error(fmt::format("{} layer '{}': {}", node.kind(), node.name, cause));
}

void verify_node(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  if ((id == 0) != (node.as<Input>() != nullptr))
    reject(node, "a graph has one input, as its first node");
  if (std::ranges::any_of(node.inputs, [&](NodeId input) { return input >= id; })) {
    reject(node, "it comes before one of its inputs; call tidy() after editing a graph");
  }
  if (graph.infer_shape(node) != node.shape) {
    reject(node, "its shape is out of date; call tidy() after editing a graph");
  }
  const auto check_field = [&]<class Field>(std::string_view name, const Field& field) {
    if constexpr (std::is_same_v<Field, Tensor>) {
      if (!all_finite(field.values()))
        reject(node, fmt::format("'{}' holds a value that is not finite", name));
    }
  };
  std::visit([&](const auto& op) { op.fields(op, check_field); }, node.op);
}

void verify_exits(const Graph& graph) {
  const std::vector<bool> needed = upstream_of(graph, graph.outputs);
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!needed[id]) reject(graph[id], "no exit needs it; call tidy() after editing a graph");
  }
  for (const NodeId exit : graph.outputs) {
    if (graph[exit].shape != Shape{.channels = graph.classes()} || graph.classes() < 2) {
      reject(graph[exit], fmt::format("it is an exit of shape {}, but all exits must be vectors of "
                                      "one length, with at least two classes",
                                      to_string(graph[exit].shape)));
    }
    if (std::ranges::count(graph.outputs, exit) > 1) reject(graph[exit], "it is an exit twice");
  }
}

}  // namespace

void verify(const Graph& graph) {
  if (graph.nodes.empty() || graph.outputs.empty())
    throw Error("a graph needs an input and an exit");
  std::set<std::string_view> names;
  std::set<int> dropout_layers;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    verify_node(graph, id);
    if (!names.insert(node.name).second) reject(node, "another layer has the same name");
    const auto* dropout = node.as<Dropout>();
    if (dropout != nullptr && !dropout_layers.insert(dropout->layer).second) {
      reject(node, "another dropout has the same layer number, and would draw the same masks");
    }
  }
  verify_exits(graph);
}

void verify(const Model& model) {
  verify(model.graph);
  const auto& [mean, deviation] = model.preprocessing;
  const int channels = model.graph.input_shape().channels;
  if (mean.size() != deviation.size() || (!mean.empty() && std::ssize(mean) != channels) ||
      !all_finite(mean) || !all_finite(deviation) ||
      std::ranges::any_of(deviation, [](float value) { return value <= 0; })) {
    throw Error(fmt::format(
        "preprocessing needs a mean and a positive deviation for each of the {} channels",
        channels));
  }
  if (!model.class_names.empty() && std::ssize(model.class_names) != model.graph.classes()) {
    throw Error(fmt::format("the model has {} classes but {} class names", model.graph.classes(),
                            model.class_names.size()));
  }
  if (!std::isnormal(model.temperature) || model.temperature < 0) {
    throw Error(fmt::format("the temperature is {}; it must be positive", model.temperature));
  }
  validate(model.exit_policy, model.graph.exits());
}

}  // namespace bnnopt
