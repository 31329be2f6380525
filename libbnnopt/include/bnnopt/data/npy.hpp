#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "bnnopt/base/tensor.hpp"
#include "bnnopt/data/dataset.hpp"

namespace bnnopt {

/// A row-major array. uint8 and bool take a byte each, and other numbers become floats.
struct Array {
  std::vector<int> dims;
  Dataset::Pixels values;
  /// In place of `values`, for an array of strings.
  std::vector<std::string> texts;
};

/// Reads a file of numbers that `numpy.save` wrote, in any byte order and either axis order. Throws
/// an `Error` that names the file.
[[nodiscard]] Array read_npy(const std::filesystem::path& path);

/// Fills the span, or as much of it as there are bytes left, and returns the count.
using ReadBytes = std::function<std::size_t(std::span<std::uint8_t>)>;

/// The same for a stream of at most `capacity` bytes, which may also hold strings.
[[nodiscard]] Array read_npy(const std::string& name, double capacity, const ReadBytes& read);

/// Rearranges images of `shape` that are stored one channel after another.
void move_channels_last(Dataset::Pixels& images, const Shape& shape);

/// Writes float32, atomically.
void write_npy(const std::filesystem::path& path, const Tensor& tensor);

}  // namespace bnnopt
