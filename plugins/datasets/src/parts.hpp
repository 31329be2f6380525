#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bnnopt/data/reader.hpp"
#include "naming.hpp"

namespace bnnopt::datasets {

/// One split as its files have it, before the splits agree on classes and on a shape.
struct Part {
  /// The file or folder, for messages.
  std::string origin;
  /// Of one sample, as stored.
  std::vector<int> dims;
  /// Empty if only the labels were needed.
  Dataset::Pixels values;
  /// The name of each sample's class.
  std::vector<std::string> labels;
  /// Of each sample in a table.
  std::vector<std::int64_t> lines;
  /// Of a table that names its columns.
  std::vector<std::string> feature_names;

  /// Such as "'iris.csv', line 7".
  [[nodiscard]] std::string place_of(std::size_t sample) const;
};

/// Data without splits is all `train`.
using Parts = std::map<Split, Part>;

/// Without a test split, the training images are all there is to score.
[[nodiscard]] inline bool needs_samples(const Parts& parts, Split split,
                                        const ReadOptions& options) {
  return split != Split::train || options.needs_train || !parts.contains(Split::test);
}

[[nodiscard]] inline bool is_byte(float value) {
  return value >= 0 && value <= 255 && value == static_cast<float>(static_cast<int>(value));
}

/// Makes the parts one data set. Its classes are `class_names`, as `classes.hpp` gives them.
/// `wanted` settles what `dims` leave open.
[[nodiscard]] Data assemble(Parts parts, const std::vector<std::string>& class_names,
                            const std::optional<Shape>& wanted);

}  // namespace bnnopt::datasets
