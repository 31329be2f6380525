#include <fmt/format.h>

#include <array>
#include <fstream>
#include <limits>
#include <set>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "file/document.hpp"
#include "file/tensor_reader.hpp"

namespace bnnopt::onnx_io {

namespace {

namespace fs = std::filesystem;

// Folding takes time that grows with the square of this. ResNet-1202 needs a quarter of it.
constexpr std::size_t max_nodes = 1U << 14U;

bool is_standard(std::string_view domain) { return domain.empty() || domain == "ai.onnx"; }

onnx::ModelProto parse(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) throw Error(fmt::format("{}; check the path", error.message()));
  if (size > std::numeric_limits<int>::max())
    throw Error("it has more than the 2 GiB that an ONNX file can; check the path");
  // As a stream, a large file of another kind fails at its first bytes.
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("it cannot be read; check its permissions");
  std::array<char, 32> start{};
  file.read(start.data(), start.size());
  if (std::string_view(start.data(), start.size()).starts_with("version https://git-lfs"))
    throw Error("it is only a Git LFS pointer; run 'git lfs pull'");
  file.clear();
  file.seekg(0);
  onnx::ModelProto model;
  // A file that ends between two fields parses, but the opsets follow the graph.
  if (!model.ParseFromIstream(&file) || !model.has_graph() || model.opset_import().empty())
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

// What a branch's own tensors are called in the document. Two branches may use one name.
struct Scope {
  std::map<std::string, std::string> names;

  [[nodiscard]] std::string operator()(std::string_view name) const {
    const auto entry = names.find(std::string(name));
    return entry == names.end() ? std::string(name) : entry->second;
  }

  [[nodiscard]] Scope inside(const onnx::GraphProto& branch, std::string_view prefix) const {
    Scope inner = *this;
    const auto define = [&](std::string_view name) {
      if (!name.empty()) inner.names[std::string(name)] = fmt::format("{}/{}", prefix, name);
    };
    for (const auto& tensor : branch.initializer()) define(tensor.name());
    for (const auto& node : branch.node()) {
      for (const auto& name : node.output()) define(name);
    }
    return inner;
  }
};

// An If's branches join the graph, and their results become its further inputs.
void add_graph(Document& document, const onnx::GraphProto& graph, const Scope& scope,
               TensorReader& tensors) {
  tensors.require_room(graph);
  for (const auto& tensor : graph.initializer())
    document.constants.emplace(scope(tensor.name()), share(tensors.read(tensor)));
  for (const auto& node : graph.node()) {
    Operator op = operator_of(node, tensors);
    for (auto* names : {&op.inputs, &op.outputs}) {
      for (std::string& name : *names) name = scope(name);
    }
    for (const char* side : {"then_branch", "else_branch"}) {
      for (const auto& attribute : node.attribute()) {
        if (op.type != "If" || op.outputs.empty() || attribute.name() != side) continue;
        const onnx::GraphProto& branch = attribute.g();
        const Scope inner = scope.inside(branch, fmt::format("{}/{}", op.outputs.front(), side));
        add_graph(document, branch, inner, tensors);
        op.inputs.push_back(branch.output().empty() ? "" : inner(branch.output(0).name()));
        op.attributes.erase(side);
      }
    }
    if (document.operators.size() == max_nodes)
      throw Error(fmt::format("it has more than {} nodes; use a smaller model", max_nodes));
    document.operators.push_back(std::move(op));
  }
}

// Each after the makers of its inputs, and else as given. The standard demands that of a file, but
// ONNX Runtime does not, and keras2onnx relied on it. A cycle goes last, and fails to translate.
std::vector<Operator> sorted(std::vector<Operator> operators) {
  std::map<std::string, std::size_t> makers;
  for (std::size_t at = 0; at < operators.size(); ++at) {
    for (const std::string& name : operators[at].outputs) makers.emplace(name, at);
  }
  makers.erase("");
  std::vector<std::vector<std::size_t>> readers(operators.size());
  std::vector<int> awaited(operators.size());
  std::set<std::size_t> ready;
  for (std::size_t at = 0; at < operators.size(); ++at) {
    for (const std::string& name : operators[at].inputs) {
      const auto maker = makers.find(name);
      if (maker == makers.end()) continue;
      readers[maker->second].push_back(at);
      ++awaited[at];
    }
    if (awaited[at] == 0) ready.insert(at);
  }
  std::vector<Operator> result;
  while (!ready.empty()) {
    const std::size_t next = ready.extract(ready.begin()).value();
    result.push_back(std::move(operators[next]));
    for (const std::size_t reader : readers[next]) {
      if (--awaited[reader] == 0) ready.insert(reader);
    }
  }
  for (std::size_t at = 0; at < operators.size(); ++at) {
    if (awaited[at] > 0) result.push_back(std::move(operators[at]));
  }
  return result;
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
  add_graph(document, graph, {}, tensors);
  document.operators = sorted(std::move(document.operators));
  for (const auto& input : graph.input()) {
    Port port = port_of(input);
    if (!document.constants.contains(port.name)) document.inputs.push_back(std::move(port));
  }
  for (const auto& output : graph.output()) document.outputs.push_back(port_of(output));
  return document;
}

}  // namespace bnnopt::onnx_io
