#pragma once

#include <cstdint>
#include <string>

namespace bnnopt {

/// Shape of one image or of one image's value inside a network. Channels are last in memory, and
/// a vector has height and width 1.
struct Shape {
  int height = 1;
  int width = 1;
  int channels = 1;

  [[nodiscard]] std::int64_t pixels() const { return std::int64_t{height} * width; }
  [[nodiscard]] std::int64_t size() const { return pixels() * channels; }
  bool operator==(const Shape&) const = default;
};

/// Such as "28x28x1".
[[nodiscard]] std::string to_string(const Shape& shape);

}  // namespace bnnopt
