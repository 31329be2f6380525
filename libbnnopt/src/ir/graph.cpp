#include "bnnopt/ir/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/ir/verify.hpp"

namespace bnnopt {

std::string_view Node::kind() const {
  return std::visit([](const auto& any) { return any.kind; }, op);
}

Tensor* Node::weights() {
  if (auto* conv = as<Conv>()) return &conv->weights;
  if (auto* dense = as<Dense>()) return &dense->weights;
  return nullptr;
}

Tensor* Node::bias() {
  if (auto* conv = as<Conv>()) return &conv->bias;
  if (auto* dense = as<Dense>()) return &dense->bias;
  return nullptr;
}

const Tensor* Node::weights() const { return const_cast<Node*>(this)->weights(); }
const Tensor* Node::bias() const { return const_cast<Node*>(this)->bias(); }

NodeId Graph::add(const std::string& name, Op op, std::vector<NodeId> inputs) {
  Node node{.name = name, .op = std::move(op), .inputs = std::move(inputs)};
  for (int number = 2; std::ranges::count(nodes, node.name, &Node::name) > 0; ++number) {
    node.name = fmt::format("{}_{}", name, number);
  }
  node.shape = infer_shape(node);
  nodes.push_back(std::move(node));
  return size() - 1;
}

void Graph::redirect(NodeId from, NodeId to) {
  for (NodeId id = 0; id < size(); ++id) {
    if (id != to) std::ranges::replace(nodes[id].inputs, from, to);
  }
  std::ranges::replace(outputs, from, to);
}

Shape Graph::infer_shape(const Node& node) const {
  try {
    std::vector<Shape> shapes;
    for (const NodeId input : node.inputs) {
      if (input < 0 || input >= size())
        throw Error(fmt::format("its input {} is not a node", input));
      shapes.push_back(nodes[input].shape);
    }
    const Shape shape =
        std::visit([&](const auto& op) { return op.output_shape(shapes); }, node.op);
    if (shape.pixels() > max_tensor_size || shape.size() > max_tensor_size) {
      throw Error(fmt::format("its value of {} has more than {} elements", to_string(shape),
                              max_tensor_size));
    }
    return shape;
  } catch (const Error& error) {
    throw Error(fmt::format("{} layer '{}': {}", node.kind(), node.name, error.what()));
  }
}

}  // namespace bnnopt
