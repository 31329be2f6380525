#include "bnnopt/data/augment.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace bnnopt {

namespace {

// Moves a line of equal cells by `distance` cells, and repeats the cell at the edge that opens up.
void slide(std::span<float> line, std::int64_t cell_size, int distance) {
  if (distance == 0) return;
  const std::int64_t gap = std::abs(distance) * cell_size;
  if (distance > 0) {
    std::copy_backward(line.begin(), line.end() - gap, line.end());
    for (std::int64_t at = cell_size; at < gap; ++at) line[at] = line[at - cell_size];
  } else {
    std::copy(line.begin() + gap, line.end(), line.begin());
    for (auto at = std::ssize(line) - gap; at < std::ssize(line); ++at)
      line[at] = line[at - cell_size];
  }
}

void mirror(std::span<float> row, int channels) {
  for (float *left = row.data(), *right = &row.back() + 1 - channels; left < right;
       left += channels, right -= channels) {
    std::swap_ranges(left, left + channels, right);
  }
}

}  // namespace

Images augmented(Images images, const Augmentation& augmentation, Seed seed) {
  if (augmentation.shift == 0 && !augmentation.flip) return images;
  images.read = [read = std::move(images.read), shape = images.shape, augmentation, seed](
                    int index, std::span<float> values) {
    read(index, values);
    Random random(seed, index);
    const auto draw_distance = [&](int length) {
      const int limit = std::min(augmentation.shift, length - 1);
      return random.below(2 * limit + 1) - limit;
    };
    const int down = draw_distance(shape.height);
    const int right = draw_distance(shape.width);
    const bool flip = augmentation.flip && random.below(2) == 1;
    const std::int64_t row_size = std::int64_t{shape.width} * shape.channels;
    for (int y = 0; y < shape.height; ++y) {
      const std::span<float> row = values.subspan(y * row_size, row_size);
      if (flip) mirror(row, shape.channels);
      slide(row, shape.channels, right);
    }
    slide(values, row_size, down);
  };
  return images;
}

}  // namespace bnnopt
