// An ONNX file, with a side file of zeros beside it.

#include <onnx/onnx_pb.h>

#include "bnnopt/plugin/model_format.hpp"
#include "bnnopt/plugins/onnx.hpp"
#include "mutators.hpp"
#include "read/operators.hpp"
#include "use.hpp"
#include "write/document_builder.hpp"

namespace bnnopt::fuzz {

namespace {

using onnx_io::Array;
using onnx_io::Attributes;
using onnx_io::Dims;
using Name = std::string;

// The seeds are small, so that a change often meets a node, and together they use most spellings.
struct Net : onnx_io::DocumentBuilder {
  explicit Net(Dims input, std::int64_t opset = 13) {
    input.insert(input.begin(), onnx_io::Port::free);
    document.opset = opset;
    document.inputs.push_back({"x", input});
  }

  Name weights(const Dims& dims) {
    Array array = Array::counting(dims);
    for (double& value : array.values) value = value / 4 + 0.25;
    array.integer = false;
    return constant(array);
  }
  Name of(const char* type, const Name& value, const Attributes& attributes = {}) {
    return add(type, {value}, attributes);
  }
  Name with(const char* type, const Name& value, double number) {
    return add(type, {value, scalar(number)});
  }
  Name listed(const char* type, const Name& value, const Dims& list,
              const Attributes& attributes = {}) {
    return add(type, {value, integers(list)}, attributes);
  }
  Name head(const Name& value, int inputs, int classes = 2) {
    return add(
        "Gemm",
        {of("Flatten", value, {{"axis", 1}}), weights({classes, inputs}), weights({classes})},
        {{"transB", 1}, {"alpha", 2.0}, {"beta", 0.5}});
  }
  std::string file(const Name& result) {
    document.outputs.push_back({result});
    return serialize(document);
  }
};

void add_windows(Seeds& seeds) {
  const Dims twos{2, 2};
  Net net({2, 3, 3});
  Name map = net.add("Conv", {"x", net.weights({2, 1, 2, 2}), net.weights({2})},
                     {{"group", 2}, {"pads", Dims{1, 0, 0, 1}}, {"dilations", Dims{1, 1}}});
  const Name each = net.weights({2});
  map = net.add("BatchNormalization", {map, each, each, each, each}, {{"epsilon", 0.5}});
  map = net.add("Add", {net.of("Relu", map), "x"});
  map = net.of("MaxPool", map, {{"kernel_shape", twos}, {"strides", twos}, {"ceil_mode", 1}});
  seeds.push_back(net.file(net.of("Softmax", net.head(net.of("GlobalAveragePool", map), 2))));

  net = Net({3, 3, 1});
  net.document.inputs[0].elements = onnx_io::Elements::bytes;
  map = net.with("Sub", net.with("Div", net.of("Cast", "x", {{"to", 1}}), 255), 0.5);
  map = net.listed("Pad", net.of("Transpose", map, {{"perm", Dims{0, 3, 1, 2}}}),
                   {0, 0, 1, 0, 0, 0, 0, 1}, {{"mode", "constant"}});
  map = net.of("AveragePool", map,
               {{"kernel_shape", twos}, {"strides", twos}, {"count_include_pad", 1}});
  seeds.push_back(net.file(net.of("Sigmoid", net.head(net.with("Dropout", map, 0.1), 4, 1))));

  net = Net({4}, 6);
  map = net.listed("Reshape", "x", {0, 1, -1});
  map = net.add("Conv", {map, net.weights({2, 1, 2})}, {{"auto_pad", "SAME_UPPER"}});
  map = net.of("Clip", map, {{"min", -1.0}, {"max", 2.0}});
  seeds.push_back(net.file(net.of("ReduceMean", map, {{"axes", Dims{2}}, {"keepdims", 0}})));
}

void add_parts(Seeds& seeds) {
  Net net({2, 2, 2});
  const auto list = [&](std::int64_t number) { return net.integers({number}); };
  Name map = net.add("Slice", {"x", list(0), list(9), list(2), list(2)});
  map = net.listed("Tile", net.listed("Gather", map, {-1}, {{"axis", 1}}), {1, 2, 1, 1});
  map = net.add("Concat", {map, net.listed("Pad", map, {0, 1, 0, 0, 0, 0, 0, 0})}, {{"axis", 1}});
  seeds.push_back(net.file(net.listed("Squeeze", net.of("GlobalMaxPool", map), {2, 3})));

  net = Net({1, 2});
  map = net.listed("Expand", "x", {2, 1});
  const Name batch = net.add("Gather", {net.of("Shape", map), net.constant({{}, {0}, true})});
  const Name axis = net.listed("Mod", list(-3), {4});
  const Name rest = net.of("ReduceProd", net.add("Slice", {net.of("Shape", map), axis, list(9)}));
  const Name dims = net.add("Concat", {net.listed("Unsqueeze", batch, {0}), rest}, {{"axis", 0}});
  seeds.push_back(net.file(net.head(net.add("Reshape", {map, dims}), 4)));

  net = Net({2});
  Name weights =
      net.add("ConstantOfShape", {net.integers({2, 2})}, {{"value", Array{{1}, {3}, true}}});
  weights =
      net.add("DequantizeLinear", {weights, net.weights({2}), net.integers({0, 1})}, {{"axis", 0}});
  weights = net.with("Pow", net.of("Sqrt", net.of("Transpose", weights)), 2);
  const Name bias = net.add("Constant", {}, {{"value", Array{{2}, {1, 2}}}});
  net.document.metadata = {{"class_names", R"(["a","b"])"},
                           {"feature_names", R"(["c","d"])"},
                           {"bnnopt_halved_test", "0badcafe"}};
  seeds.push_back(net.file(net.add("Sum", {net.add("MatMul", {"x", weights}), bias})));
}

void add_formulas(Seeds& seeds) {
  Net net({2}, 20);
  const auto times = [&](const Name& one, const Name& other) {
    return net.add("Mul", {one, other});
  };
  Name row = times(net.with("Mul", "x", 0.5),
                   net.with("Add", net.of("Erf", net.with("Div", "x", 1.4142135)), 1));
  row =
      net.add("Where", {net.with("Greater", row, 0), row, net.with("Sub", net.of("Exp", row), 1)});
  seeds.push_back(net.file(net.head(row, 2)));

  net = Net({2}, 20);
  row = net.add("PRelu", {net.of("Celu", "x", {{"alpha", 0.5}}), net.weights({2})});
  row = times(row, net.of("HardSigmoid", row, {{"alpha", 1.0 / 6}}));
  row = net.with("Min", net.with("Max", net.of("Gelu", row, {{"approximate", "tanh"}}), 0), 6);
  seeds.push_back(net.file(net.of("ArgMax", net.head(row, 2), {{"axis", 1}})));

  net = Net({2}, 24);
  seeds.push_back(net.file(net.head(net.of("Swish", net.of("Selu", "x")), 2)));

  net = Net({2});
  row = net.head("x", 2);
  row = net.add("Sub", {row, net.of("ReduceMax", row, {{"axes", Dims{-1}}})});
  const Name sum = net.listed("ReduceSum", net.of("Exp", row), {1});
  seeds.push_back(net.file(net.add("Sub", {row, net.of("Log", sum)})));
}

// Nodes that no output needs give the mutator every operator.
void add_operators(Seeds& seeds) {
  Net net({2});
  for (const auto& [type, translator] : onnx_io::all_translators())
    net.document.operators.push_back({type});
  seeds.push_back(net.file(net.head("x", 2)));
}

// What `serialize` never writes: lists of narrow numbers, a side file and branches.
void add_encodings(Seeds& seeds) {
  Net net({2});
  const Name logits = net.head("x", 2);
  const Name test = net.listed("Equal", net.of("Shape", logits, {{"start", 1}}), {2});
  onnx::ModelProto model;
  model.ParseFromString(net.file(net.add("If", {test})));
  onnx::GraphProto& graph = *model.mutable_graph();
  for (const char* side : {"then_branch", "else_branch"}) {
    onnx::AttributeProto& attribute = *graph.mutable_node()->rbegin()->add_attribute();
    attribute.set_name(side);
    attribute.set_type(onnx::AttributeProto::GRAPH);
    onnx::NodeProto& node = *attribute.mutable_g()->add_node();
    node.set_op_type("Identity");
    node.add_input(logits);
    node.add_output("y");
    attribute.mutable_g()->add_output()->set_name("y");
  }
  onnx::TensorProto& narrow = *graph.mutable_initializer(0);
  const std::size_t floats = narrow.raw_data().size() / sizeof(float);
  narrow.clear_raw_data();
  narrow.set_data_type(onnx::TensorProto::FLOAT16);
  for (std::size_t at = 0; at < floats; ++at) narrow.add_int32_data(0x3c00);
  onnx::TensorProto& aside = *graph.mutable_initializer(1);
  aside.clear_raw_data();
  aside.set_data_location(onnx::TensorProto::EXTERNAL);
  for (const auto& [key, value] : {std::pair("location", "side"), std::pair("offset", "8")}) {
    auto& entry = *aside.add_external_data();
    entry.set_key(key);
    entry.set_value(value);
  }
  seeds.push_back(model.SerializeAsString());
}

// A constant of each element type.
void add_types(Seeds& seeds) {
  using Proto = onnx::TensorProto;
  Net net({2});
  onnx::ModelProto model;
  model.ParseFromString(net.file(net.head("x", 2)));
  for (const auto& [type, bytes] : {std::pair(Proto::BOOL, 1),
                                    {Proto::INT8, 1},
                                    {Proto::UINT16, 2},
                                    {Proto::INT16, 2},
                                    {Proto::BFLOAT16, 2},
                                    {Proto::INT32, 4},
                                    {Proto::UINT32, 4},
                                    {Proto::UINT64, 8},
                                    {Proto::DOUBLE, 8}}) {
    Proto& tensor = *model.mutable_graph()->add_initializer();
    tensor.set_name("/constant_" + std::to_string(model.graph().initializer_size() - 1));
    tensor.set_data_type(type);
    tensor.set_raw_data(std::string(bytes, 1));
  }
  seeds.push_back(model.SerializeAsString());
}

Seeds seeds() {
  Seeds seeds;
  for (const auto add :
       {add_windows, add_parts, add_formulas, add_operators, add_encodings, add_types})
    add(seeds);
  return seeds;
}

void read(Input input, const fs::path& folder) {
  put(folder / "model.onnx", input.rest());
  put(folder / "side", std::string(64, 0));
  Registry registry;
  register_onnx(registry);
  use_model(registry.formats.get()->read(folder / "model.onnx").model, folder);
}

void mutate(std::string& input, Random& random) {
  static const Seeds donors = seeds();
  mutate_protobuf(input, donors, random);
}

}  // namespace

Harness onnx_harness() { return {"onnx", seeds, read, mutate}; }

}  // namespace bnnopt::fuzz
