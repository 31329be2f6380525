#pragma once

#include <onnx/onnx_pb.h>

#include <filesystem>
#include <string>
#include <utility>

#include "array.hpp"
#include "bnnopt/ir/verify.hpp"

namespace bnnopt::onnx_io {

/// Decodes the tensors of one model. It allocates only for numbers that a file really holds.
class TensorReader {
 public:
  /// Side files must lie in or below `folder`.
  explicit TensorReader(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Refuses a graph whose weights are too many together, without reading any.
  void require_room(const onnx::GraphProto& graph) const;
  /// Throws an `Error` that names the tensor.
  [[nodiscard]] Array read(const onnx::TensorProto& tensor);

 private:
  [[nodiscard]] std::vector<double> numbers(const onnx::TensorProto& tensor,
                                            std::int64_t count) const;
  template <class Stored>
  [[nodiscard]] std::vector<double> stored_as(const onnx::TensorProto& tensor, const auto& field,
                                              std::int64_t count) const;
  [[nodiscard]] std::string side_bytes(const onnx::TensorProto& tensor, std::uint64_t size) const;

  std::filesystem::path folder_;
  // For all tensors together, since any number of them can share a side file's bytes.
  std::int64_t room_ = max_tensor_size;
};

}  // namespace bnnopt::onnx_io
