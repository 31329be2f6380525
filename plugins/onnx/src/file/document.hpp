#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "array.hpp"

// An ONNX file in plain structs, so that only this folder sees protobuf.
namespace bnnopt::onnx_io {

/// `monostate` stands for the kinds that no supported operator has, such as subgraphs.
using Attribute = std::variant<std::monostate, std::int64_t, double, std::string, Dims, Array>;
using Attributes = std::map<std::string, Attribute>;

/// A node of the ONNX graph.
struct Operator {
  /// Outside the standard domain, with that and a dot in front.
  std::string type;
  /// An empty name stands for an optional one that is left out.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  Attributes attributes;
  std::string name;

  /// What messages call it.
  [[nodiscard]] std::string label() const;
};

enum class Elements { reals, bytes, other };

/// An input or an output of the graph.
struct Port {
  static constexpr std::int64_t free = -1;

  std::string name;
  Dims dims;
  Elements elements = Elements::reals;
};

struct Document {
  /// Of the standard domain.
  std::int64_t opset = 13;
  /// Without those that have a constant.
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::map<std::string, SharedArray> constants;
  std::vector<Operator> operators;
  std::map<std::string, std::string> metadata;
};

/// With the weights of its side files. Throws `Error` if it is damaged or claims too much.
[[nodiscard]] Document read_document(const std::filesystem::path& path);

/// Arrays become float32 or int64.
[[nodiscard]] std::string serialize(const Document& document);

}  // namespace bnnopt::onnx_io
