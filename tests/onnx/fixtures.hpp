#pragma once

#include <string>
#include <vector>

#include "bnnopt/plugin/model_format.hpp"
#include "support/compare.hpp"
#include "write/document_builder.hpp"

namespace bnnopt::test {

using onnx_io::Array;
using onnx_io::Attributes;
using onnx_io::Dims;

inline constexpr std::int64_t any_batch = onnx_io::Port::free;

/// The registered format.
[[nodiscard]] const ModelFormat& onnx_format();
/// Through a file called "model.onnx".
[[nodiscard]] ImportedModel import_bytes(const std::string& bytes);

/// Uniform in [low, high). Equal arguments give equal values.
[[nodiscard]] Array random_array(const Dims& dims, double low = -1, double high = 1);

/// An ONNX model whose input is "x".
struct Net : onnx_io::DocumentBuilder {
  explicit Net(const Dims& input, std::int64_t opset = 13);

  std::string random(const Dims& dims, double low = -1, double high = 1);
  /// 3 x 3 and with a bias.
  std::string conv(const std::string& value, int channels, int filters, Attributes attributes = {});
  std::string dense(const std::string& value, int inputs, int outputs = 5);
  /// Flatten and `dense`.
  std::string head(const std::string& value, int inputs);
  std::string with(const std::string& type, const std::string& value, double number);

  /// The model with `result` as its last output.
  [[nodiscard]] onnx_io::Document ending_in(const std::string& result) const;
  [[nodiscard]] ImportedModel imported(const std::string& result) const;
  /// Imports it, and checks that folding changed no logit.
  [[nodiscard]] Model checked(const std::string& result) const;
};

/// The names of the layers after the input, with spaces between them.
[[nodiscard]] std::string layers_of(const Model& model);

/// The value of `node` for each image of the declared tensor `input`, one after the other.
[[nodiscard]] Numbers value_of(const ImportedModel& imported, NodeId node, const Array& input);
[[nodiscard]] Numbers logits_of(const ImportedModel& imported, const Array& input);
/// On three random images.
[[nodiscard]] Numbers logits_of(const ImportedModel& imported);

[[nodiscard]] Numbers softmax_of(Numbers logits, std::size_t classes);

}  // namespace bnnopt::test
