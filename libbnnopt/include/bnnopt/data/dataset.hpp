#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "bnnopt/base/shape.hpp"

namespace bnnopt {

/// Labelled images in memory. Copies and subsets share the pixels, and any thread may read them.
class Dataset {
 public:
  /// Raw values, image after image, channels last. 8-bit data stays 8-bit.
  using Pixels = std::variant<std::vector<std::uint8_t>, std::vector<float>>;

  struct Description {
    Shape shape;
    /// A label is a position in this list.
    std::vector<std::string> class_names;
    /// Whether a mirrored image keeps its class, as photographs do and digits do not.
    bool mirror_invariant = false;
    /// One per channel, for rows of features from a table that names its columns. Or empty.
    std::vector<std::string> feature_names;
  };

  /// No images.
  Dataset() = default;
  /// Throws `Error` if the sizes disagree, a label has no class or a value is not finite.
  Dataset(Description description, Pixels pixels, std::vector<int> labels);

  [[nodiscard]] const Description& description() const { return description_; }
  [[nodiscard]] Shape shape() const { return description_.shape; }
  [[nodiscard]] int classes() const { return static_cast<int>(description_.class_names.size()); }
  [[nodiscard]] int size() const { return static_cast<int>(labels_.size()); }
  [[nodiscard]] bool empty() const { return labels_.empty(); }
  [[nodiscard]] std::span<const int> labels() const { return labels_; }

  /// Copies an image's raw values.
  void read(int image, std::span<float> values) const;
  [[nodiscard]] Dataset subset(std::span<const int> images) const;
  /// The first `count` images, or all if there are fewer.
  [[nodiscard]] Dataset first(int count) const;
  /// The same images in other classes. Throws as the constructor does.
  [[nodiscard]] Dataset relabelled(std::vector<std::string> class_names,
                                   std::vector<int> labels) const;
  [[nodiscard]] bool is_8_bit() const;

 private:
  Description description_;
  std::shared_ptr<const Pixels> pixels_;
  std::vector<int> positions_;
  std::vector<int> labels_;
};

/// A data set as it is published. Any part may be empty, and the others have the same description.
struct Data {
  Dataset train;
  Dataset test;
  Dataset validation;
  /// Whether it came as one set with no splits. `train` then holds it all.
  bool undivided = false;
};

}  // namespace bnnopt
