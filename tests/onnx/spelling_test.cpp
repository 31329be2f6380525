#include <algorithm>
#include <cmath>
#include <numbers>

#include "bnnopt/passes/bayesianize.hpp"
#include "fixtures.hpp"
#include "support/refusal.hpp"

namespace bnnopt::test {

TEST_CASE("spelled-out activations become one layer", "[onnx]") {
  Net net({any_batch, 6}, 20);
  const std::string x = net.dense("x", 6, 7);
  const auto of = [&](const char* type, const std::string& value) {
    return net.add(type, {value});
  };
  const auto times = [&](const std::string& a, const std::string& b) {
    return net.add("Mul", {a, b});
  };
  const auto clip = [&](const std::string& value, double low, double high) {
    return net.add("Clip", {value, net.scalar(low), net.scalar(high)});
  };
  const std::string erf = net.with("Add", of("Erf", net.with("Div", x, std::numbers::sqrt2)), 1);
  const std::string cubic = net.add("Add", {x, net.with("Mul", times(x, times(x, x)), gelu_cubic)});
  const std::string tanh = net.with("Add", of("Tanh", net.with("Mul", cubic, 0.7978846)), 1);
  const std::string relu6 = clip(net.with("Add", x, 3), 0, 6);
  const std::vector<std::pair<std::string, Activation>> spellings{
      {net.with("Max", x, 0), {Function::relu}},
      {net.add("Clip", {x, net.scalar(0)}), {Function::relu}},
      {net.with("Min", of("Relu", x), 6), {Function::relu6}},
      {net.with("PRelu", x, 0.25), {Function::leaky_relu, 0.25}},
      {net.add("Max", {x, net.with("Mul", x, 0.125)}), {Function::leaky_relu, 0.125}},
      {of("Reciprocal", net.with("Add", of("Exp", of("Neg", x)), 1)), {Function::sigmoid}},
      {net.add("Where", {net.with("Greater", x, 0), x, net.with("Sub", of("Exp", x), 1)}),
       {Function::elu, 1}},
      {of("Celu", x), {Function::elu, 1}},
      {of("Selu", x), {Function::selu}},
      {clip(net.with("Add", net.with("Mul", x, 0.2), 0.5), 0, 1), {Function::hard_sigmoid, 0.2}},
      {net.with("Div", relu6, 6), {Function::hard_sigmoid, 1.0 / 6}},
      {net.with("Mul", times(x, relu6), 0.166667), {Function::hard_swish}},
      {times(net.add("HardSigmoid", {x}, {{"alpha", 1.0 / 6}}), x), {Function::hard_swish}},
      {times(x, of("Sigmoid", x)), {Function::silu}},
      {of("Swish", x), {Function::silu}},
      {net.with("Mul", times(x, erf), 0.5), {Function::gelu}},
      {times(net.with("Mul", x, 0.5), erf), {Function::gelu}},
      {net.add("Mul", {times(x, erf), net.add("CastLike", {net.scalar(0.5), erf})}),
       {Function::gelu}},
      {of("Gelu", x), {Function::gelu}},
      {times(x, net.with("Mul", tanh, 0.5)), {Function::gelu_tanh}},
      {net.add("Gelu", {x}, {{"approximate", "tanh"}}), {Function::gelu_tanh}}};
  for (const auto& spelling : spellings) {
    CAPTURE(spelling.first);
    const Graph graph = net.imported(net.dense(spelling.first, 7)).model.graph;
    REQUIRE(graph.size() == 4);
    CHECK(std::get<Activation>(graph[2].op).function == spelling.second.function);
    CHECK(std::get<Activation>(graph[2].op).slope == Approx(spelling.second.slope));
  }
  CHECK_REFUSED(net.imported(net.dense(times(x, of("Sigmoid", net.with("Mul", x, 1.702))), 7)),
                "no part of a supported activation");
  CHECK_REFUSED(net.imported(erf), "Erf node");
}

TEST_CASE("a PRelu can have a slope for each channel", "[onnx]") {
  Net net({any_batch, 3});
  const std::string result = net.add("PRelu", {"x", net.constant({{3}, {0.25, -2, 0.5}})});
  CHECK(logits_of(net.imported(result), {{1, 3}, {-4, -1, 3}}) == Numbers{-1, 2, 3});
}

TEST_CASE("a Celu can have any positive alpha", "[onnx]") {
  Net net({any_batch, 2});
  const ImportedModel imported = net.imported(net.add("Celu", {"x"}, {{"alpha", 0.5}}));
  CHECK(relative_error(logits_of(imported, {{1, 2}, {-1, 3}}), {std::expm1(-2) / 2, 3}) < 1e-6);
}

TEST_CASE("a Clip can have any bounds", "[onnx]") {
  const Array line{{1, 4}, {-2000, -0.5, 0.75, 2000}};
  const auto clipped = [&](const Attributes& bounds) {
    Net net(line.dims, 6);
    return logits_of(net.imported(net.add("Clip", {"x"}, bounds)), line);
  };
  CHECK(relative_error(clipped({{"min", -1.0}, {"max", 1.0}}), {-1, -0.5, 0.75, 1}) < 1e-6);
  CHECK(relative_error(clipped({{"min", 0.5}, {"max", 1000.0}}), {0.5, 0.5, 0.75, 1000}) < 1e-6);
  CHECK(relative_error(clipped({{"min", 0.0}, {"max", 1000.0}}), {0, 0, 0.75, 1000}) < 1e-6);
  CHECK(relative_error(clipped({{"min", -1.0}}), {-1, -0.5, 0.75, 2000}) < 1e-6);
  CHECK(relative_error(clipped({{"max", 0.5}}), {-2000, -0.5, 0.5, 0.5}) < 1e-6);
}

TEST_CASE("a final softmax is dropped, however it is spelled", "[onnx]") {
  Net net({any_batch, 6});
  const std::string logits = net.dense("x", 6);
  const Attributes classes{{"axes", Dims{-1}}};
  const auto sum = [&](const std::string& value) {
    return net.add("ReduceSum", {value, net.integers({1})});
  };
  const std::string largest = net.add("ReduceMax", {logits}, classes);
  const std::string shifted = net.add("Sub", {logits, largest});
  const std::string powers = net.add("Exp", {shifted});
  const std::string plain_powers = net.add("Exp", {logits});
  const std::string tall = net.add("Unsqueeze", {logits, net.integers({2, 3})});
  const Model expected = net.imported(logits).model;
  for (const std::string& result :
       {net.add("Softmax", {logits}), net.add("Log", {net.add("Softmax", {logits})}),
        net.add("Exp", {net.add("LogSoftmax", {logits}, {{"axis", 1}})}),
        net.add("Div", {powers, sum(powers)}), net.add("Div", {plain_powers, sum(plain_powers)}),
        net.add("Sub", {shifted, net.add("Log", {sum(powers)})}),
        net.add("Sub", {logits, net.add("Add", {largest, net.add("Log", {sum(powers)})})}),
        net.add("Sub", {logits, net.add("ReduceLogSumExp", {logits}, classes)}),
        net.add("Flatten", {net.add("Softmax", {tall}, {{"axis", 1}})}),
        net.add("ArgMax", {logits}, {{"axis", 1}})}) {
    CAPTURE(result);
    CHECK(net.imported(result).model == expected);
  }
  CHECK_REFUSED(net.imported(net.add("Softmax", {tall})), "Softmax node");
  CHECK_REFUSED(net.imported(net.add("Softmax", {logits}, {{"axis", 0}})), "mixes images");
  CHECK_REFUSED(net.imported(net.dense(net.add("Softmax", {logits}), 5)),
                "only in a final softmax");
  CHECK_REFUSED(net.imported(plain_powers), "Exp node");
}

TEST_CASE("one sigmoid unit becomes two classes", "[onnx]") {
  Net net({any_batch, 2});
  const std::string product = net.add("MatMul", {"x", net.constant({{2, 1}, {2, -1}})});
  const std::string logit = net.with("Add", product, 1);
  const Array input{{1, 2}, {std::log(3), 1 + std::log(3)}};
  const ImportedModel binary = net.imported(net.add("Sigmoid", {logit}));
  CHECK(layers_of(binary.model) == "dense1");
  CHECK(relative_error(softmax_of(logits_of(binary, input), 2), {0.25, 0.75}) < 1e-6);
  const ImportedModel rectified = net.imported(net.add("Sigmoid", {net.add("Relu", {logit})}));
  CHECK(relative_error(softmax_of(logits_of(rectified, input), 2), {0.25, 0.75}) < 1e-6);
  CHECK_REFUSED(net.imported(logit), "regressor");
}

TEST_CASE("outputs that expose inner layers are left out", "[onnx]") {
  Net net({any_batch, 2, 6, 5});
  const std::string map = net.add("Relu", {net.conv("x", 2, 4)});
  const std::string logits = net.head(map, 48);
  const Model expected = net.imported(logits).model;
  net.output(net.add("Softmax", {logits}), {"scores"});
  net.output(net.add("ArgMax", {logits}, {{"axis", 1}}), {"label"});
  CHECK(net.imported(net.add("Transpose", {map}, {{"perm", Dims{0, 2, 3, 1}}})).model == expected);
  CHECK_REFUSED(net.imported(net.head(map, 48)), "another head");
  CHECK_REFUSED(net.imported(net.add("Sigmoid", {logits})), "another head");
}

TEST_CASE("every tensor of a model can be an output", "[onnx]") {
  Net net({any_batch, 6});
  const std::string sums = net.dense("x", 6, 7);
  const std::string silu = net.add("Mul", {sums, net.add("Sigmoid", {sums})});
  const std::string same = net.add("Reshape", {silu, net.add("Shape", {silu})});
  const std::string powers = net.add("Exp", {net.dense(same, 7)});
  const std::string result =
      net.add("Div", {powers, net.add("ReduceSum", {powers, net.integers({1})})});
  const Model expected = net.imported(result).model;
  for (const onnx_io::Operator& op : net.document.operators) {
    if (op.name != result) net.document.outputs.push_back({op.name});
  }
  CHECK(net.imported(result).model == expected);
}

TEST_CASE("normalisation in the graph becomes the preprocessing", "[onnx]") {
  Net net({any_batch, 2, 6, 5});
  net.document.inputs[0].elements = onnx_io::Elements::bytes;
  const std::string unit = net.with("Div", net.add("Cast", {"x"}, {{"to", 1}}), 255);
  const std::string centred = net.add("Sub", {unit, net.constant({{2, 1, 1}, {0.5, 0.25}})});
  const std::string normal = net.add("Div", {centred, net.constant({{1, 2, 1, 1}, {0.25, 2}})});
  const Model model =
      net.checked(net.head(net.conv(normal, 2, 4, {{"pads", Dims{1, 1, 1, 1}}}), 120));
  CHECK(layers_of(model) == "conv1 flatten1 dense1");
  CHECK(model.preprocessing == Preprocessing{{127.5, 63.75}, {63.75, 510}});
  CHECK_REFUSED(net.imported(net.head(net.with("Div", "x", 255), 60)), "cast the image");
}

TEST_CASE("constant steps fold into weights where that is exact", "[onnx]") {
  Net net({any_batch, 2, 6, 5});
  const auto step = [&](const std::string& value, const Dims& dims) {
    return net.add("Sub",
                   {net.random(dims, 1, 2), net.add("Mul", {value, net.random(dims, 0.5, 2)})});
  };
  const auto layers = [&](const std::string& value, int size) {
    return layers_of(net.checked(net.head(value, size)));
  };
  const std::string sums = net.conv("x", 2, 4);
  const std::string late = step(net.add("Relu", {sums}), {4, 1, 1});
  CHECK(layers(step(sums, {4, 1, 1}), 48) == "conv1 flatten1 dense1");
  CHECK(layers(step("x", {2, 6, 5}), 60) == "flatten1 dense1");
  CHECK(layers(net.conv(step("x", {2, 1, 1}), 2, 4), 48) == "conv1 flatten1 dense1");
  CHECK(layers(net.add("GlobalAveragePool", {late}), 4) == "conv1 relu1 pool1 dense1");
  CHECK(layers(net.conv(late, 2, 6, {{"group", 2}}), 12) == "conv1 relu1 conv2 flatten1 dense1");
  // Zero padding must not be shifted, and a negative scale turns a maximum into a minimum.
  CHECK(layers(net.conv(late, 4, 2, {{"pads", Dims{1, 1, 1, 1}}}), 24) ==
        "conv1 relu1 conv2 conv3 flatten1 dense1");
  CHECK(layers(net.add("GlobalMaxPool", {late}), 4) == "conv1 relu1 conv2 pool1 dense1");

  const std::string normal =
      net.add("BatchNormalization", {sums, net.random({4}), net.random({4}, 0, 1),
                                     net.random({4}, -2, 0), net.random({4}, 1, 2)});
  CHECK(layers(step(normal, {4, 1, 1}), 48) == "conv1 norm1 flatten1 dense1");
}

TEST_CASE("a Pad folds into the window after it where that is exact", "[onnx]") {
  Net net({any_batch, 2, 6, 5});
  const auto padded = [&](const std::string& value) {
    return net.add("Pad", {value, net.integers({0, 0, 1, 0, 0, 0, 1, 1})});
  };
  const auto pooled = [&](const char* type, const std::string& value) {
    const std::string pool = net.add(type, {padded(value)}, {{"kernel_shape", Dims{2, 2}}});
    return layers_of(net.checked(net.head(pool, 70)));
  };
  CHECK(layers_of(net.checked(net.head(net.conv(padded("x"), 2, 3), 72))) ==
        "conv1 flatten1 dense1");
  CHECK(pooled("AveragePool", "x") == "pool1 flatten1 dense1");
  CHECK(pooled("MaxPool", net.add("Relu", {"x"})) == "relu1 pool1 flatten1 dense1");
  CHECK(pooled("MaxPool", "x") == "conv1 pool1 flatten1 dense1");
}

TEST_CASE("Gemm honours each attribute", "[onnx]") {
  Net net({any_batch, 2});
  const Array input{{1, 2}, {1, 10}};
  const std::string weights = net.constant({{2, 2}, {1, 2, 3, 4}});
  const std::string bias = net.constant({{1, 2}, {100, 200}});
  const std::string columns = net.add("Transpose", {"x"});
  const auto gemm = [&](const std::vector<std::string>& inputs, const Attributes& attributes) {
    const ImportedModel imported = net.imported(net.add("Gemm", inputs, attributes));
    CHECK(layers_of(imported.model) == "dense1");
    return logits_of(imported, input);
  };
  CHECK(gemm({"x", weights, bias}, {{"alpha", 2.0}, {"beta", -0.5}}) == Numbers{12, -16});
  CHECK(gemm({"x", weights}, {{"transB", 1}}) == Numbers{21, 43});
  CHECK(gemm({columns, weights, bias}, {{"transA", 1}}) == Numbers{131, 242});
  CHECK(gemm({weights, "x"}, {{"transB", 1}}) == Numbers{21, 43});
}

TEST_CASE("quantized weights are dequantized", "[onnx]") {
  Net net({any_batch, 2});
  const std::string weights = net.add("DequantizeLinear",
                                      {net.constant({{2, 2}, {1, 2, 3, 4}, true}),
                                       net.constant({{2}, {0.5, 2}}), net.integers({0, 1})},
                                      {{"axis", 0}});
  CHECK(logits_of(net.imported(net.add("MatMul", {"x", weights})), {{1, 2}, {1, 10}}) ==
        Numbers{40.5, 61});
}

TEST_CASE("a model's dropout is inactive, and is not doubled", "[onnx]") {
  Net net({any_batch, 6});
  const std::string hidden = net.add("Relu", {net.dense("x", 6, 7)});
  const Model with = net.checked(net.dense(net.with("Dropout", hidden, 0.1), 7));
  CHECK(with.inactive_dropout == std::map<std::string, double>{{"dropout1", 0.1}});
  CHECK(split_at_dropout(with.graph).boundary.empty());
  const Model without = net.checked(net.dense(hidden, 7));
  CHECK(layers_of(bayesianize(with, {})) == "dense1 relu1 dropout1 dense2");
  CHECK(bayesianize(with, {}).graph == bayesianize(without, {}).graph);
  CHECK_REFUSED(net.imported(net.add("Dropout", {hidden, net.scalar(0.1), net.integers({1})})),
                "training mode");
}

TEST_CASE("what is not honoured is refused, naming the node", "[onnx]") {
  Net net({any_batch, 2, 6, 5});
  const std::string map = net.conv("x", 2, 4);
  const auto check = [&](const std::string& node, const std::string& cause) {
    const std::string message =
        refusal([&] { static_cast<void>(net.imported(net.head(node, 48))); });
    CHECK_THAT(message, ContainsSubstring("model.onnx") &&
                            ContainsSubstring("node '" + node + "'") && ContainsSubstring(cause));
  };
  check(net.add("LRN", {map}), "operator is not supported");
  check(net.add("Relu", {map}, {{"ceil_mode", 1}}), "attribute 'ceil_mode'");
  check(net.add("Relu", {map, map}), "input '" + map + "'");
  check(net.add("Relu", {"nothing"}), "no earlier node makes 'nothing'");
  check(net.add("LeakyRelu", {map}, {{"alpha", "small"}}), "wrong type");
  check(net.add("Conv", {map}), "input 1 is missing");
  check(net.conv(map, 3, 4), "weights");
  check(net.conv(map, 4, 4, {{"strides", Dims{0, 1}}}), "stride is 0");
  check(net.add("Conv", {map, net.constant({{1, 4, 1, 1}, {1, 2, std::nan(""), 4}})}),
        "not finite");
  check(net.add("Mul", {map, net.add("GlobalAveragePool", {map})}), "squeeze-and-excitation");
  check(net.add("Mul", {map, net.conv("x", 2, 4)}), "can only be added");
  check(net.add("Pad", {map, net.integers({0, 0, 1, 1, 0, 0, 1, 1})}, {{"mode", "edge"}}),
        "pad with zeros");
  check(net.add("Reshape", {map, net.integers({-1, 24})}), "batch axis");
  check(net.add("Concat", {map, map}, {{"axis", 0}}), "along the batch");
  check(net.add("Slice", {map, net.integers({1}), net.integers({3}), net.integers({2})}),
        "a part of");
  check(net.add("Gather", {map, net.integers({2, 1, 0})}, {{"axis", 3}}), "other than channels");
  check(net.add("Tile", {map, net.integers({2, 1, 1, 1})}), "other than channels");
  check(net.add("Tile", {map, net.integers({1, 1 << 30, 1, 1})}), "limit");
  check(net.add("ConstantOfShape", {net.integers({1 << 20, 1 << 20})}), "limit");
  CHECK_REFUSED(net.imported(map), "no list of class scores");
  CHECK_REFUSED(Net({1, 3, any_batch, any_batch}).imported("x"), "only the batch axis dynamic");
  CHECK_REFUSED(Net({1, 3, 1 << 20, 1 << 20}).imported("x"), "input 'x'");
  CHECK_REFUSED(Net({1, 3}, 0).imported("x"), "no standard opset");
}

}  // namespace bnnopt::test
