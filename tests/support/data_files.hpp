#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "bnnopt/base/files.hpp"
#include "bnnopt/base/random.hpp"

// The bytes of data files, as their publishers lay them out.
namespace bnnopt::test {

inline std::string idx_bytes(const std::vector<std::uint32_t>& dims, const std::string& values) {
  std::string bytes{0, 0, 8, static_cast<char>(dims.size())};
  for (const std::uint32_t dim : dims) {
    for (const unsigned shift : {24, 16, 8, 0}) bytes += static_cast<char>(dim >> shift);
  }
  return bytes + values;
}

/// `fields` are those of the header's dictionary, such as "'descr': '<f4', 'shape': (2,)".
inline std::string npy_bytes(const std::string& fields, const std::string& values) {
  const std::string header = "{" + fields + ", }\n";
  return "\x93NUMPY" + std::string{1, 0, static_cast<char>(header.size()), 0} + header + values;
}

template <class Number>
std::string raw_bytes(const std::vector<Number>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)};
}

inline constexpr int stripe_side = 14;
inline constexpr int stripe_classes = 3;

/// Writes one IDX split, "train" or "t10k", that is easy to learn: noisy images whose class is the
/// width of a bright stripe. Returns the pixels.
inline std::string write_stripes(const std::filesystem::path& folder, const std::string& split,
                                 std::uint32_t images) {
  Random random(images);
  std::string pixels;
  std::string labels;
  for (std::uint32_t image = 0; image < images; ++image) {
    labels += static_cast<char>(image % stripe_classes);
    for (int at = 0; at < stripe_side * stripe_side; ++at) {
      const bool bright = at % stripe_side < 1 + 4 * labels.back();
      pixels += static_cast<char>(random.below(100) + (bright ? 150 : 0));
    }
  }
  write_file(folder / (split + "-images-idx3-ubyte"),
             idx_bytes({images, stripe_side, stripe_side}, pixels));
  write_file(folder / (split + "-labels-idx1-ubyte"), idx_bytes({images}, labels));
  return pixels;
}

}  // namespace bnnopt::test
