#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace bnnopt::datasets {

/// How one of the CIFAR sets is published. Each batch is a file of records: the labels, and then
/// the red, the green and the blue plane.
struct CifarLayout {
  std::string_view title;
  /// The standard name.
  std::string_view name;
  /// What the archives of the binary and of the Python version unpack to.
  std::string_view folder;
  std::string_view python_folder;
  /// The last is the class. Before it, CIFAR-100 has that of a coarser division.
  std::size_t label_bytes;
  std::span<const std::string_view> class_names;
  /// Without ".bin". The last holds the test images.
  std::span<const std::string_view> batch_names;

  [[nodiscard]] std::string archive() const { return std::string(name) + "-binary.tar.gz"; }
  /// A position in `batch_names`, or its size for a file that is no batch of either version.
  [[nodiscard]] std::size_t batch_of(const std::filesystem::path& file) const;
  [[nodiscard]] bool has(const std::filesystem::path& file) const {
    return batch_of(file) < batch_names.size();
  }
};

extern const std::array<CifarLayout, 2> cifar_layouts;

}  // namespace bnnopt::datasets
