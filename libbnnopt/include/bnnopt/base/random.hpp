#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

namespace bnnopt {

using Seed = std::uint32_t;
using RandomWords = std::array<std::uint32_t, 2>;

/// Threefry-2x32 with 13 rounds (Salmon et al., SC'11). It only adds, rotates and xors, so in
/// hardware it needs no multiplier.
constexpr RandomWords threefry(RandomWords key, RandomWords counter) {
  constexpr std::array<int, 8> rotations{13, 15, 26, 6, 17, 29, 16, 24};
  const std::array<std::uint32_t, 3> keys{key[0], key[1], key[0] ^ key[1] ^ 0x1BD11BDAU};
  std::uint32_t left = counter[0] + keys[0];
  std::uint32_t right = counter[1] + keys[1];
#pragma GCC unroll 13
  for (std::uint32_t round = 0; round < 13; ++round) {
    left += right;
    right = std::rotl(right, rotations[round % 8]) ^ left;
    if (round % 4 == 3) {
      const std::uint32_t injection = round / 4 + 1;
      left += keys[injection % 3];
      right += keys[(injection + 1) % 3] + injection;
    }
  }
  return {left, right};
}

/// A seed for one `purpose` and `index`, independent of those for all others.
constexpr Seed derive_seed(Seed seed, std::span<const char> purpose, std::uint32_t index = 0) {
  for (const char letter : purpose) {
    seed = threefry({seed, 0}, {static_cast<unsigned char>(letter), index})[0];
  }
  return seed;
}

/// A stream of random numbers that, unlike the distributions of <random>, is the same with every
/// standard library.
class Random {
 public:
  explicit Random(Seed seed, std::uint32_t stream = 0) : key_{seed, stream} {}

  std::uint64_t bits();
  /// In (0, 1).
  double uniform();
  /// In [0, bound).
  int below(int bound);
  /// Mean 0 and variance 1.
  double normal();
  void fill_normal(std::span<float> values, float mean, float deviation);
  void shuffle(std::span<int> values);

 private:
  RandomWords key_;
  std::uint64_t counter_ = 0;
};

}  // namespace bnnopt
