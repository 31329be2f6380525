#pragma once

#include <cstdint>

#include "common/layer_geometry.hpp"
#include "train/recorder.hpp"

namespace bnnopt::onednn {

/// An f32 copy of one image of a convolution's input, or of its gradient, with the padding in
/// place.
class PaddedImage {
 public:
  PaddedImage(Recorder& recorder, const LayerGeometry& layer);

  [[nodiscard]] float* values() const { return values_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  /// The step from a pixel to the one `down` and `right` of it.
  [[nodiscard]] std::int64_t step(int down, int right) const {
    return down * row_step_ + right * shape_.channels;
  }

  void read(void* images, std::int64_t image) const;
  void write(void* images, std::int64_t image) const;

 private:
  [[nodiscard]] void* row_of(void* images, std::int64_t image, int y) const;

  ElementwiseKernels convert_;
  Shape shape_;
  std::size_t element_size_;
  std::int64_t row_;
  std::int64_t row_step_;
  std::int64_t size_;
  float* values_;
  float* first_pixel_;
};

}  // namespace bnnopt::onednn
