#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "bnnopt/base/shape.hpp"

namespace bnnopt::datasets {

/// 8-bit grey or RGB, channels last.
struct Picture {
  Shape shape;
  std::vector<std::uint8_t> pixels;
};

/// Whether the name is that of a PNG or a JPEG file.
[[nodiscard]] bool is_picture(const std::filesystem::path& file);

/// The shape that `read_picture` gives at full size, from the file's header.
[[nodiscard]] Shape picture_shape(const std::filesystem::path& file);

/// Reads a PNG or a JPEG file, whatever its name, and turns it upright. To save time it may shrink
/// a JPEG, but no side to under `min_side`. Throws an `Error` that names the file.
[[nodiscard]] Picture read_picture(const std::filesystem::path& file, int min_side);

}  // namespace bnnopt::datasets
