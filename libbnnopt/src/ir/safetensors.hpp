#pragma once

#include <map>
#include <string>
#include <string_view>

#include "bnnopt/base/tensor.hpp"

namespace bnnopt {

/// The contents of a safetensors file whose tensors are all F32.
struct SafeTensors {
  std::map<std::string, std::string> metadata;
  std::map<std::string, Tensor> tensors;
};

/// Adds the metadata "crc32", of the metadata `description` and all tensors. A flipped bit in a
/// weight would otherwise give wrong predictions in silence.
void seal(SafeTensors& contents, const std::string& description);
[[nodiscard]] bool is_sealed(const SafeTensors& contents, const std::string& description);

[[nodiscard]] std::string encode_safetensors(const SafeTensors& contents);

/// Throws an `Error` that says what is wrong with `bytes`. Allocates little more than their size.
[[nodiscard]] SafeTensors decode_safetensors(std::string_view bytes);

}  // namespace bnnopt
