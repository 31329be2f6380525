#pragma once

#include "bnnopt/data/images.hpp"

namespace bnnopt {

/// `count` of `images`, from `first` on. It refers to `images`, which must outlive it.
[[nodiscard]] inline Images slice_of(const Images& images, int first, int count) {
  return {images.shape, count, [&images, first](int index, std::span<float> values) {
            images.read(first + index, values);
          }};
}

}  // namespace bnnopt
