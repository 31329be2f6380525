#pragma once

#include "bnnopt/base/random.hpp"
#include "bnnopt/data/images.hpp"

namespace bnnopt {

struct Augmentation {
  /// Images move by up to this many pixels along each axis. Their edge is repeated.
  int shift = 0;
  /// Half of the images are mirrored left to right.
  bool flip = false;
};

/// `images`, each moved and mirrored in a way that follows from `seed` and its index.
[[nodiscard]] Images augmented(Images images, const Augmentation& augmentation, Seed seed);

}  // namespace bnnopt
