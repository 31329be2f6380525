#include <fmt/format.h>

#include <limits>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/files.hpp"
#include "file/document.hpp"
#include "file/tensor_reader.hpp"

namespace bnnopt::onnx_io {

namespace {

namespace fs = std::filesystem;

bool is_standard(std::string_view domain) { return domain.empty() || domain == "ai.onnx"; }

onnx::ModelProto parse(const fs::path& path) {
  std::error_code error;
  if (fs::file_size(path, error) > std::numeric_limits<int>::max() && !error)
    throw Error("it has more than the 2 GiB that an ONNX file can; check the path");
  const std::string bytes = read_file(path);
  if (bytes.starts_with("version https://git-lfs"))
    throw Error("it is only a Git LFS pointer; run 'git lfs pull'");
  onnx::ModelProto model;
  // A file that ends between two fields parses, but the opsets follow the graph.
  if (!model.ParseFromString(bytes) || !model.has_graph() || model.opset_import().empty())
    throw Error("it is truncated or no ONNX model; copy or export it again");
  return model;
}

Attribute attribute_of(const onnx::AttributeProto& attribute, TensorReader& tensors) {
  switch (attribute.type()) {
    case onnx::AttributeProto::INT:
      return std::int64_t{attribute.i()};
    case onnx::AttributeProto::FLOAT:
      return double{attribute.f()};
    case onnx::AttributeProto::STRING:
      return std::string(attribute.s());
    case onnx::AttributeProto::INTS:
      return Dims(attribute.ints().begin(), attribute.ints().end());
    case onnx::AttributeProto::FLOATS:
      return Array{{attribute.floats_size()},
                   std::vector<double>(attribute.floats().begin(), attribute.floats().end())};
    case onnx::AttributeProto::TENSOR:
      return tensors.read(attribute.t());
    default:
      return {};
  }
}

Operator operator_of(const onnx::NodeProto& node, TensorReader& tensors) {
  Operator op{.type = is_standard(node.domain())
                          ? std::string(node.op_type())
                          : fmt::format("{}.{}", node.domain(), node.op_type()),
              .inputs = {node.input().begin(), node.input().end()},
              .outputs = {node.output().begin(), node.output().end()},
              .name = std::string(node.name())};
  try {
    for (const onnx::AttributeProto& attribute : node.attribute())
      op.attributes.emplace(attribute.name(), attribute_of(attribute, tensors));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", op.label(), error.what()));
  }
  return op;
}

Port port_of(const onnx::ValueInfoProto& info) {
  const auto& tensor = info.type().tensor_type();
  Port port{.name = std::string(info.name()), .elements = Elements::other};
  for (const auto& dim : tensor.shape().dim())
    port.dims.push_back(dim.dim_value() > 0 ? dim.dim_value() : Port::free);
  for (const int type :
       {onnx::TensorProto::FLOAT, onnx::TensorProto::DOUBLE, onnx::TensorProto::FLOAT16}) {
    if (tensor.elem_type() == type) port.elements = Elements::reals;
  }
  if (tensor.elem_type() == onnx::TensorProto::UINT8) port.elements = Elements::bytes;
  return port;
}

}  // namespace

std::string Operator::label() const {
  if (!name.empty()) return fmt::format("{} node '{}'", type, name);
  return fmt::format("{} node that makes '{}'", type, outputs.empty() ? "" : outputs.front());
}

Document read_document(const fs::path& path) {
  const onnx::ModelProto model = parse(path);
  const onnx::GraphProto& graph = model.graph();
  TensorReader tensors(fs::absolute(path).parent_path());
  Document document{.opset = 0};
  for (const auto& opset : model.opset_import()) {
    if (is_standard(opset.domain())) document.opset = opset.version();
  }
  for (const auto& entry : model.metadata_props())
    document.metadata.emplace(entry.key(), entry.value());
  for (const auto& tensor : graph.initializer())
    document.constants.emplace(tensor.name(), share(tensors.read(tensor)));
  for (const auto& input : graph.input()) {
    Port port = port_of(input);
    if (!document.constants.contains(port.name)) document.inputs.push_back(std::move(port));
  }
  for (const auto& output : graph.output()) document.outputs.push_back(port_of(output));
  for (const auto& node : graph.node()) document.operators.push_back(operator_of(node, tensors));
  return document;
}

}  // namespace bnnopt::onnx_io
