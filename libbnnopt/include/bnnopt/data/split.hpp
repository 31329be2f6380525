#pragma once

#include "bnnopt/base/random.hpp"
#include "bnnopt/data/dataset.hpp"

namespace bnnopt {

/// Training images, and images held out from them for calibration and for choosing designs.
struct Holdout {
  Dataset train;
  Dataset validation;
};

/// Holds out `count` images at random, each class in proportion and never all of one.
/// A count of 0 stands for a tenth of the images, and at most 5,000.
[[nodiscard]] Holdout hold_out(const Dataset& data, int count, Seed seed);

}  // namespace bnnopt
