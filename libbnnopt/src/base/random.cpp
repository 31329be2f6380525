#include "bnnopt/base/random.hpp"

#include <cmath>
#include <numbers>
#include <utility>

namespace bnnopt {

std::uint64_t Random::bits() {
  const auto [low, high] = threefry(
      key_, {static_cast<std::uint32_t>(counter_), static_cast<std::uint32_t>(counter_ >> 32U)});
  ++counter_;
  return std::uint64_t{high} << 32U | low;
}

double Random::uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }

int Random::below(int bound) { return static_cast<int>(bits() % static_cast<unsigned>(bound)); }

double Random::normal() {
  float value = 0;
  fill_normal({&value, 1}, 0, 1);
  return value;
}

// Box and Muller's method, which makes two values from one draw.
void Random::fill_normal(std::span<float> values, float mean, float deviation) {
  for (std::size_t index = 0; index < values.size(); index += 2) {
    const std::uint64_t draw = bits();
    const float height = (static_cast<float>(draw >> 32U) + 0.5F) * 0x1p-32F;
    const float turn = static_cast<float>(draw & 0xFFFFFFFFU) * 0x1p-32F;
    const float radius = deviation * std::sqrt(-2 * std::log(height));
    const float angle = 2 * std::numbers::pi_v<float> * turn;
    const float cosine = std::cos(angle);
    const float sine = std::sin(angle);
    values[index] = mean + radius * cosine;
    if (index + 1 < values.size()) values[index + 1] = mean + radius * sine;
  }
}

void Random::shuffle(std::span<int> values) {
  for (auto left = static_cast<int>(values.size()); left > 1; --left) {
    std::swap(values[left - 1], values[below(left)]);
  }
}

}  // namespace bnnopt
