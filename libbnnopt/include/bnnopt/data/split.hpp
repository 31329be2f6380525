#pragma once

#include <string>

#include "bnnopt/base/random.hpp"
#include "bnnopt/data/dataset.hpp"

namespace bnnopt {

/// Training images, and images held out from them for calibration and for choosing designs.
struct Holdout {
  Dataset train;
  Dataset validation;
};

/// Holds out `count` images at random, each class in proportion and never all of one.
/// A count of 0 stands for a tenth of the images, and at most 5,000. A small set gives more: a
/// fifth, up to 50.
[[nodiscard]] Holdout hold_out(const Dataset& data, int count, Seed seed);

/// Undivided `data` with a fifth of its images as the test split, always the same. Any other stays.
[[nodiscard]] Data divided(const Data& data);

/// Of its values and its labels.
[[nodiscard]] std::string checksum_of(const Dataset& data);

}  // namespace bnnopt
