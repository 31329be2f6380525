#include "bnnopt/ir/builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/ir/topology.hpp"
#include "bnnopt/ir/verify.hpp"

namespace bnnopt {

namespace {

Tensor zero_weights(std::string_view layer, std::vector<int> dims) {
  double size = 1;
  for (const int dim : dims) size *= std::max(dim, 0);
  if (size < 1 || size > max_tensor_size) {
    throw Error(
        fmt::format("a {} layer with {} outputs would have {:.0f} weights; it needs 1 to {}", layer,
                    dims.front(), size, max_tensor_size));
  }
  return Tensor(std::move(dims));
}

}  // namespace

GraphBuilder::GraphBuilder(Shape input) { graph_.add("input", Input{input}, {}); }

Shape GraphBuilder::shape(NodeId value) const {
  if (value < 0 || value >= graph_.size())
    throw Error(fmt::format("the graph has no node {}", value));
  return graph_[value].shape;
}

NodeId GraphBuilder::conv(NodeId value, int filters, const Window& window,
                          const ConvOptions& options) {
  // Conv's shape rule names groups that do not divide the channels.
  const int depth = std::max(1, shape(value).channels / std::max(1, options.groups));
  Conv op{.window = window,
          .groups = options.groups,
          .weights = zero_weights(Conv::kind, {filters, window.y.size, window.x.size, depth})};
  if (options.bias) op.bias = Tensor({filters});
  return append("conv", std::move(op), {value});
}

NodeId GraphBuilder::dense(NodeId value, int outputs) {
  Dense op{.weights = zero_weights(Dense::kind, {outputs, shape(value).channels})};
  op.bias = Tensor({outputs});
  return append("dense", std::move(op), {value});
}

NodeId GraphBuilder::batch_norm(NodeId value) {
  return append("norm", BatchNorm::identity(shape(value).channels), {value});
}

NodeId GraphBuilder::activation(NodeId value, const Activation& activation) {
  return append(std::string(activation.family()), activation, {value});
}

NodeId GraphBuilder::relu(NodeId value) { return activation(value, {Function::relu}); }

NodeId GraphBuilder::pool(NodeId value, const Pool& pool) { return append("pool", pool, {value}); }

NodeId GraphBuilder::max_pool(NodeId value, int size) {
  return pool(value, {Reduction::max, Window::valid(size, size)});
}

NodeId GraphBuilder::global_average_pool(NodeId value) {
  return pool(value,
              {Reduction::average, {{.size = shape(value).height}, {.size = shape(value).width}}});
}

NodeId GraphBuilder::add(NodeId left, NodeId right) { return append("add", Add{}, {left, right}); }

NodeId GraphBuilder::concat(std::vector<NodeId> values) {
  return append("concat", Concat{}, std::move(values));
}

NodeId GraphBuilder::flatten(NodeId value) { return append("flatten", Flatten{}, {value}); }

NodeId GraphBuilder::dropout(NodeId value, double rate, MaskUnit unit) {
  return append("dropout", Dropout{.rate = rate, .unit = unit, .layer = counts_["dropout"]},
                {value});
}

Model GraphBuilder::finish(std::vector<NodeId> logits, Seed seed) const {
  return initialize({.graph = tidy({graph_.nodes, std::move(logits)})}, seed);
}

NodeId GraphBuilder::append(const std::string& prefix, Op op, std::vector<NodeId> inputs) {
  return graph_.add(prefix + std::to_string(++counts_[prefix]), std::move(op), std::move(inputs));
}

Model initialize(Model model, Seed seed) {
  Random random(derive_seed(seed, "weights"));
  for (Node& node : model.graph.nodes) {
    if (Tensor* weights = node.weights()) {
      const double bound = 1 / std::sqrt(static_cast<double>(weights->row_size()));
      // uniform() is never a half, so no weight starts out as a pruned one.
      for (float& weight : weights->values())
        weight = static_cast<float>((2 * random.uniform() - 1) * bound);
      std::ranges::fill(node.bias()->values(), 0);
    } else if (auto* norm = node.as<BatchNorm>()) {
      const double epsilon = norm->epsilon;
      *norm = BatchNorm::identity(node.shape.channels);
      norm->epsilon = epsilon;
    }
  }
  model.temperature = 1;
  model.exit_policy = {};
  model.trained = false;
  return model;
}

}  // namespace bnnopt
