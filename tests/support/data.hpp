#pragma once

#include "bnnopt/data/images.hpp"

namespace bnnopt::test {

/// Standard normal values. An image does not depend on `count`.
[[nodiscard]] Images random_images(Shape shape, int count, Seed seed = 1);

/// `count` of `images`, from `first` on.
[[nodiscard]] Images part_of(const Images& images, int first, int count);

/// Noisy 8-bit images of four classes that take turns: upright stripes, level stripes, a
/// chequerboard and plain grey. A small network learns them in a few dozen steps.
[[nodiscard]] Dataset stripes(int count, Seed seed = 1, Shape shape = {14, 14, 1});

}  // namespace bnnopt::test
