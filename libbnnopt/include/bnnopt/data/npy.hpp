#pragma once

#include <filesystem>
#include <vector>

#include "bnnopt/base/tensor.hpp"
#include "bnnopt/data/dataset.hpp"

namespace bnnopt {

/// A row-major array. uint8 stays as it is, and other numbers become floats.
struct Array {
  std::vector<int> dims;
  Dataset::Pixels values;
};

/// Reads a file that `numpy.save` wrote: integers, float32 or float64, in any byte order and
/// either axis order. Throws an `Error` that names the file.
[[nodiscard]] Array read_npy(const std::filesystem::path& path);

/// Writes float32, atomically.
void write_npy(const std::filesystem::path& path, const Tensor& tensor);

}  // namespace bnnopt
