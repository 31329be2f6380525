#include "write/layers.hpp"

#include <cmath>
#include <numbers>

#include "bnnopt/base/error.hpp"

namespace bnnopt::onnx_io {

namespace {

Attributes attributes_of(const Window& window) {
  const auto& [y, x] = window;
  return {{"kernel_shape", Dims{y.size, x.size}},
          {"strides", Dims{y.stride, x.stride}},
          {"pads", Dims{y.pad_before, x.pad_before, y.pad_after, x.pad_after}}};
}

struct LayerWriter {
  DocumentBuilder& out;
  const Node& node;
  const std::vector<std::string>& inputs;
  Shape source;

  [[nodiscard]] std::string operator()(const Input& /*op*/) const {
    throw InternalError("an input is no ONNX node");
  }

  [[nodiscard]] std::string operator()(const Conv& op) const {
    Attributes attributes = attributes_of(op.window);
    attributes["dilations"] = Dims{op.window.y.dilation, op.window.x.dilation};
    attributes["group"] = op.groups;
    const Array weights = transposed(Array::of(op.weights), {0, 3, 1, 2});
    return from_map(out.add("Conv", weighted(as_map(), weights, op.bias), attributes));
  }

  [[nodiscard]] std::string operator()(const Dense& op) const {
    return out.add("Gemm", weighted(inputs[0], Array::of(op.weights), op.bias), {{"transB", 1}});
  }

  [[nodiscard]] std::string operator()(const BatchNorm& op) const {
    std::vector<std::string> operands = inputs;
    for (const Tensor* tensor : {&op.scale, &op.shift, &op.mean, &op.variance})
      operands.push_back(out.constant(Array::of(*tensor)));
    return out.add("BatchNormalization", operands, {{"epsilon", op.epsilon}});
  }

  // Opset 13 has no operators for the last four.
  [[nodiscard]] std::string operator()(const Activation& op) const {
    const std::string& x = inputs[0];
    switch (op.function) {
      case Function::relu:
        return out.add("Relu", {x});
      case Function::relu6:
        return out.add("Clip", {x, out.scalar(0), out.scalar(6)});
      case Function::leaky_relu:
        return out.add("LeakyRelu", {x}, {{"alpha", op.slope}});
      case Function::sigmoid:
        return out.add("Sigmoid", {x});
      case Function::tanh:
        return out.add("Tanh", {x});
      case Function::elu:
        return out.add("Elu", {x}, {{"alpha", op.slope}});
      case Function::selu:
        return out.add("Selu", {x});
      case Function::hard_sigmoid:
        return out.add("HardSigmoid", {x}, {{"alpha", op.slope}});
      case Function::hard_swish:
        return out.add("Mul", {x, (*this)(Activation{Function::hard_sigmoid, 1.0 / 6})});
      case Function::silu:
        return out.add("Mul", {x, out.add("Sigmoid", {x})});
      case Function::gelu:
        return gelu(out.add("Erf", {out.add("Div", {x, out.scalar(std::numbers::sqrt2)})}));
      case Function::gelu_tanh: {
        const std::string cubic = times(out.add("Pow", {x, out.scalar(3)}), gelu_cubic);
        return gelu(
            out.add("Tanh", {times(out.add("Add", {x, cubic}), std::sqrt(2 / std::numbers::pi))}));
      }
    }
    throw InternalError("unknown activation function");
  }

  [[nodiscard]] std::string operator()(const Pool& op) const {
    Attributes attributes = attributes_of(op.window);
    const bool is_max = op.reduction == Reduction::max;
    if (!is_max) attributes["count_include_pad"] = op.counts_padding ? 1 : 0;
    return from_map(out.add(is_max ? "MaxPool" : "AveragePool", {as_map()}, attributes));
  }

  [[nodiscard]] std::string operator()(const Add& /*op*/) const { return out.add("Add", inputs); }

  [[nodiscard]] std::string operator()(const Concat& /*op*/) const {
    return out.add("Concat", inputs, {{"axis", 1}});
  }

  [[nodiscard]] std::string operator()(const Flatten& /*op*/) const {
    if (source.pixels() == 1) return inputs[0];
    return out.add("Flatten", {out.add("Transpose", inputs, {{"perm", Dims{0, 2, 3, 1}}})});
  }

  // Runtimes remove Dropout nodes or let them pass all, and those cannot mask whole filters.
  [[nodiscard]] std::string operator()(const Dropout& op) const {
    if (op.rate == 0) return inputs[0];
    std::string units = inputs[0];
    if (op.unit == MaskUnit::filter && source.pixels() > 1) {
      units = out.add("Slice",
                      {units, out.integers({0, 0}), out.integers({1, 1}), out.integers({2, 3})});
    }
    // ONNX Runtime's own seeds are consecutive, and its linear generator correlates small ones.
    // Ours are scattered, and fit a float.
    const double seed = 1 + static_cast<double>(derive_seed(0, "onnx", op.layer) % 0xFFFFFFU);
    const std::string draws = out.add("RandomUniformLike", {units}, {{"seed", seed}});
    const std::string dropped = out.add("Less", {draws, out.scalar(op.rate)});
    return out.add("Mul",
                   {inputs[0], out.add("Where", {dropped, out.scalar(0), out.scalar(op.gain())})});
  }

  [[nodiscard]] std::string as_map() const {
    return source.pixels() > 1 ? inputs[0]
                               : out.add("Unsqueeze", {inputs[0], out.integers({2, 3})});
  }

  [[nodiscard]] std::string from_map(const std::string& map) const {
    return node.shape.pixels() > 1 ? map : out.add("Flatten", {map});
  }

  [[nodiscard]] std::vector<std::string> weighted(const std::string& value, const Array& weights,
                                                  const Tensor& bias) const {
    std::vector operands{value, out.constant(weights)};
    if (!bias.empty()) operands.push_back(out.constant(Array::of(bias)));
    return operands;
  }

  [[nodiscard]] std::string times(const std::string& value, double factor) const {
    return out.add("Mul", {value, out.scalar(factor)});
  }

  [[nodiscard]] std::string gelu(const std::string& erf) const {
    return times(out.add("Mul", {inputs[0], out.add("Add", {erf, out.scalar(1)})}), 0.5);
  }
};

}  // namespace

Dims declared_dims(const Shape& shape) {
  if (shape.pixels() == 1) return {Port::free, shape.channels};
  return {Port::free, shape.channels, shape.height, shape.width};
}

std::string write_layer(DocumentBuilder& out, const Graph& graph, NodeId id,
                        const std::vector<std::string>& inputs) {
  const Node& node = graph[id];
  return std::visit(LayerWriter{out, node, inputs, graph[node.inputs.at(0)].shape}, node.op);
}

}  // namespace bnnopt::onnx_io
