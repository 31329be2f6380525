#include "train/padded_image.hpp"

#include <algorithm>

namespace bnnopt::onednn {

PaddedImage::PaddedImage(Recorder& recorder, const LayerGeometry& layer)
    : convert_(recorder.elementwise),
      shape_(layer.input),
      element_size_(size_of(recorder.team.element)),
      row_(std::int64_t{shape_.width} * shape_.channels),
      // The gap takes what a conversion writes past the end of a row.
      row_step_(row_ + (layer.window.x.pad_before + layer.window.x.pad_after) * shape_.channels +
                max_lanes),
      size_((shape_.height + layer.window.y.pad_before + layer.window.y.pad_after) * row_step_),
      values_(recorder.allocate_floats(size_)),
      first_pixel_(values_ + step(layer.window.y.pad_before, layer.window.x.pad_before)) {}

void PaddedImage::read(void* images, std::int64_t image) const {
  for (int y = 0; y < shape_.height; ++y) {
    convert_.to_floats(row_of(images, image, y), first_pixel_ + y * row_step_, row_);
    std::fill_n(first_pixel_ + y * row_step_ + row_, max_lanes, 0);
  }
}

void PaddedImage::write(void* images, std::int64_t image) const {
  for (int y = 0; y < shape_.height; ++y)
    convert_.from_floats(first_pixel_ + y * row_step_, row_of(images, image, y), row_);
}

void* PaddedImage::row_of(void* images, std::int64_t image, int y) const {
  return advanced(images, (image * shape_.height + y) * row_ * element_size_);
}

}  // namespace bnnopt::onednn
