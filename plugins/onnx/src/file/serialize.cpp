#include <onnx/onnx_pb.h>

#include <limits>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/overloaded.hpp"
#include "file/document.hpp"

namespace bnnopt::onnx_io {

namespace {

// The version that came with opset 13. Runtimes refuse files of a later one than their own.
constexpr int ir_version = 7;

template <class Stored>
std::string raw_bytes(const std::vector<Stored>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Stored)};
}

void fill(onnx::TensorProto& tensor, const Array& array) {
  for (const std::int64_t dim : array.dims) tensor.add_dims(dim);
  tensor.set_data_type(array.integer ? onnx::TensorProto::INT64 : onnx::TensorProto::FLOAT);
  tensor.set_raw_data(
      array.integer ? raw_bytes(array.integers())
                    : raw_bytes(std::vector<float>(array.values.begin(), array.values.end())));
}

void fill(onnx::AttributeProto& proto, const Attribute& attribute) {
  using Proto = onnx::AttributeProto;
  proto.set_type(std::visit(Overloaded{[](std::monostate) { return Proto::UNDEFINED; },
                                       [&](std::int64_t value) {
                                         proto.set_i(value);
                                         return Proto::INT;
                                       },
                                       [&](double value) {
                                         proto.set_f(static_cast<float>(value));
                                         return Proto::FLOAT;
                                       },
                                       [&](const std::string& text) {
                                         proto.set_s(text);
                                         return Proto::STRING;
                                       },
                                       [&](const Dims& list) {
                                         for (const std::int64_t value : list)
                                           proto.add_ints(value);
                                         return Proto::INTS;
                                       },
                                       [&](const Array& array) {
                                         fill(*proto.mutable_t(), array);
                                         return Proto::TENSOR;
                                       }},
                            attribute));
}

void fill(onnx::NodeProto& node, const Operator& op) {
  node.set_op_type(op.type);
  node.set_name(op.name);
  for (const std::string& name : op.inputs) node.add_input(name);
  for (const std::string& name : op.outputs) node.add_output(name);
  for (const auto& [name, attribute] : op.attributes) {
    onnx::AttributeProto& proto = *node.add_attribute();
    proto.set_name(name);
    fill(proto, attribute);
  }
}

void fill(onnx::ValueInfoProto& info, const Port& port) {
  info.set_name(port.name);
  auto& tensor = *info.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(port.elements == Elements::bytes ? onnx::TensorProto::UINT8
                                                        : onnx::TensorProto::FLOAT);
  for (const std::int64_t size : port.dims) {
    auto& dim = *tensor.mutable_shape()->add_dim();
    if (size == Port::free) {
      dim.set_dim_param("batch");
    } else {
      dim.set_dim_value(size);
    }
  }
}

}  // namespace

std::string serialize(const Document& document) {
  onnx::ModelProto model;
  model.set_ir_version(ir_version);
  model.set_producer_name("bnnopt");
  model.add_opset_import()->set_version(document.opset);
  for (const auto& [key, value] : document.metadata) {
    auto& entry = *model.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }
  onnx::GraphProto& graph = *model.mutable_graph();
  graph.set_name("classifier");
  for (const Port& port : document.inputs) fill(*graph.add_input(), port);
  for (const Port& port : document.outputs) fill(*graph.add_output(), port);
  for (const Operator& op : document.operators) fill(*graph.add_node(), op);
  for (const auto& [name, array] : document.constants) {
    onnx::TensorProto& tensor = *graph.add_initializer();
    tensor.set_name(name);
    fill(tensor, *array);
  }
  if (model.ByteSizeLong() > std::numeric_limits<int>::max())
    throw Error("the model needs more than the 2 GiB of an ONNX file; use a smaller scale");
  return model.SerializeAsString();
}

}  // namespace bnnopt::onnx_io
