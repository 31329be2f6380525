#include "support/data.hpp"

#include <array>
#include <utility>

namespace bnnopt::test {

Images random_images(Shape shape, int count, Seed seed) {
  return gaussian_noise(shape, count, {}, {}, seed);
}

Images part_of(const Images& images, int first, int count) {
  return {images.shape, count, [images, first](int index, std::span<float> values) {
            images.read(first + index, values);
          }};
}

Dataset stripes(int count, Seed seed, Shape shape) {
  Random random(derive_seed(seed, "stripes"));
  std::vector<std::uint8_t> pixels;
  std::vector<int> labels;
  for (int image = 0; image < count; ++image) {
    labels.push_back(image % 4);
    const int phase = random.below(4);
    for (int at = 0; at < shape.size(); ++at) {
      const int column = (at / shape.channels % shape.width + phase) / 2 % 2;
      const int row = (at / shape.channels / shape.width + phase) / 2 % 2;
      const std::array levels{120 * column, 120 * row, 120 * (column ^ row), 60};
      pixels.push_back(static_cast<std::uint8_t>(levels[labels.back()] + random.below(130)));
    }
  }
  return {
      {shape, {"upright", "level", "chequered", "plain"}}, std::move(pixels), std::move(labels)};
}

}  // namespace bnnopt::test
