#pragma once

#include <filesystem>

#include "bnnopt/ir/model.hpp"

namespace bnnopt {

/// Writes a .bnn file, atomically. It is safetensors, with all but the tensors in its metadata.
/// Equal models give equal bytes.
void save_model(const Model& model, const std::filesystem::path& path);

/// Throws an `Error` that names the file if it is missing, damaged or of a newer format.
[[nodiscard]] Model load_model(const std::filesystem::path& path);

}  // namespace bnnopt
