#pragma once

#include <cstdint>
#include <span>

#include "bnnopt/data/dataset.hpp"
#include "bnnopt/ir/model.hpp"

namespace bnnopt {

/// Whether `resize_image` can turn the one into the other. Only grey and RGB change their channels.
[[nodiscard]] bool can_resize(const Shape& from, const Shape& to);

/// Writes `image` as it looks with the shape `to`. Both are channels last. Resampling is bilinear,
/// and averages where it shrinks, as Pillow's and torchvision's do. Colour turns grey by its luma.
void resize_image(std::span<const std::uint8_t> image, const Shape& from, Resize how,
                  const Shape& to, std::span<std::uint8_t> result);

/// The same for each image of `data`, which may be empty. 8-bit data stays 8-bit.
[[nodiscard]] Dataset resized(const Dataset& data, const Shape& to, Resize how);

}  // namespace bnnopt
