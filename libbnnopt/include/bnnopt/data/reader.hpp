#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bnnopt/base/progress.hpp"
#include "bnnopt/data/dataset.hpp"
#include "bnnopt/ir/model.hpp"

namespace bnnopt {

/// Readers refuse a file whose header claims more, before they allocate anything.
inline constexpr std::int64_t max_data_bytes = std::int64_t{16} << 30;

struct ReadOptions {
  /// If false, a reader may save time by leaving `Data::train` empty.
  bool needs_train = true;
  /// If false, a reader may give all images one class, and so take a file that has no labels.
  bool needs_labels = true;
  /// The input of the model that the data is for. A reader of image files brings each to this shape
  /// or, without it, to one that suits the set. Other readers use it only to settle what a file
  /// leaves open, such as whether a row of 784 numbers is an image.
  std::optional<Shape> shape;
  Resize resize = Resize::stretch;
  /// Of a table. If empty, the reader finds it.
  std::string label_column;
  /// If not empty, a table that names its columns gives these, in this order, or is refused.
  std::vector<std::string> feature_names;
  /// Sees the reading of many files. May be empty.
  ProgressCallback progress;
};

struct FetchOptions {
  /// If not empty, the URL of a folder that holds the same files, in place of the publisher's.
  std::string mirror;
};

/// Reads one format of data sets. Any thread may call it.
class DataReader {
 public:
  virtual ~DataReader() = default;

  /// What it reads, for messages, such as "a folder of IDX files".
  [[nodiscard]] virtual std::string format() const = 0;
  /// Whether the file or folder is meant for this reader. It looks at names only, so that `read`
  /// gets to explain what is wrong with a damaged or incomplete set.
  [[nodiscard]] virtual bool accepts(const std::filesystem::path& path) const = 0;
  /// Throws an `Error` that names the file at fault.
  [[nodiscard]] virtual Data read(const std::filesystem::path& path,
                                  const ReadOptions& options) const = 0;
  /// The published sets in this format that users may call by name, such as "fashion-mnist".
  [[nodiscard]] virtual std::vector<std::string> standard_sets() const { return {}; }
  /// Downloads the files of one of those that `folder` lacks, and checks all. No file gets its name
  /// before it is whole.
  virtual void fetch(const std::string& name, const std::filesystem::path& folder,
                     const FetchOptions& options, const ProgressCallback& progress) const;

  /// Whether `read_images` takes a file of this name.
  [[nodiscard]] virtual bool accepts_image(const std::filesystem::path& /*file*/) const {
    return false;
  }
  /// The 8-bit pixels of `files`, one after another, each brought to `shape`.
  [[nodiscard]] virtual std::vector<std::uint8_t> read_images(
      std::span<const std::filesystem::path> files, const Shape& shape, Resize resize) const;
};

}  // namespace bnnopt
