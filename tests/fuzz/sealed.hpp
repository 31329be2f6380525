#pragma once

#include "harness.hpp"

// A safetensors file with a checksum, and a description under `key` in its metadata. An input holds
// it as it is, or as the description, the tensors' header and their bytes.
namespace bnnopt::fuzz {

/// Both inputs for `file`.
[[nodiscard]] Seeds sealed_seeds(const std::string& file, const std::string& key);

[[nodiscard]] std::string sealed_file(Input& input, const std::string& key);

}  // namespace bnnopt::fuzz
