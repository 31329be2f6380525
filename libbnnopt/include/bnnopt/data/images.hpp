#pragma once

#include <functional>
#include <span>

#include "bnnopt/base/random.hpp"
#include "bnnopt/base/shape.hpp"
#include "bnnopt/data/dataset.hpp"
#include "bnnopt/ir/model.hpp"

namespace bnnopt {

/// Inputs for a network, made on demand so that backends can prepare them on all their threads and
/// no data set is ever held as floats.
struct Images {
  Shape shape;
  int count = 0;
  /// Writes image `index`, preprocessed and channels last. It is called from several threads at
  /// once, and gives the same values every time.
  std::function<void(int index, std::span<float> values)> read;
};

/// Each channel's mean and deviation, as the preprocessing that takes them to 0 and 1.
[[nodiscard]] Preprocessing measure_channels(const Dataset& data);

/// The images of `data`, in order.
[[nodiscard]] Images preprocessed(const Dataset& data, const Preprocessing& preprocessing);

/// Unclipped Gaussian noise whose raw values have the mean and deviation of `like`, which
/// `measure_channels` gives. aPE is measured on it.
[[nodiscard]] Images gaussian_noise(Shape shape, int count, const Preprocessing& like,
                                    const Preprocessing& preprocessing, Seed seed);

}  // namespace bnnopt
