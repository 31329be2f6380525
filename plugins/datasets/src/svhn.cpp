// SVHN's cropped digits: a MATLAB file per split, with the images in X and the labels in y.

#include <fmt/format.h>

#include <cmath>
#include <memory>

#include "fetch.hpp"
#include "mat_file.hpp"
#include "readers.hpp"

namespace bnnopt::datasets {

namespace {

namespace fs = std::filesystem;

constexpr const char* train_name = "train_32x32.mat";
constexpr const char* test_name = "test_32x32.mat";
constexpr std::size_t side = 32;
constexpr std::size_t channels = 3;
constexpr std::size_t image_bytes = side * side * channels;
constexpr int digits = 10;

template <class Value>
std::vector<int> labels_as(const MatFile& file, matvar_t& variable) {
  std::vector<int> labels;
  for (const Value stored : file.values_of<Value>(variable)) {
    const auto label = static_cast<double>(stored);
    if (label != std::floor(label) || label < 1 || label > digits) {
      throw file.damaged(
          fmt::format("image {} has the label {}, and SVHN's are 1 to 10", labels.size(), label));
    }
    // The digit 0 has the label 10.
    labels.push_back(static_cast<int>(label) % digits);
  }
  return labels;
}

std::vector<int> labels_in(const MatFile& file) {
  const MatFile::Variable y = file.find("y");
  switch (y->class_type) {
    case MAT_C_DOUBLE:
      return labels_as<double>(file, *y);
    case MAT_C_UINT8:
      return labels_as<std::uint8_t>(file, *y);
    case MAT_C_INT32:
      return labels_as<std::int32_t>(file, *y);
    case MAT_C_INT64:
      return labels_as<std::int64_t>(file, *y);
    default:
      throw file.damaged("its labels y are not double, uint8, int32 or int64");
  }
}

// MATLAB's first axis varies fastest, and X is [row, column, channel, image].
std::vector<std::uint8_t> pixels_in(const MatFile& file, std::size_t images) {
  const MatFile::Variable x = file.find("X");
  // MATLAB leaves out a last axis of one.
  std::vector<std::size_t> dims(x->dims, x->dims + x->rank);
  if (dims.size() == 3) dims.push_back(1);
  if (x->class_type != MAT_C_UINT8 || dims != std::vector{side, side, channels, images}) {
    throw file.damaged(
        fmt::format("X is not uint8 of 32x32x3x{}, an image for each label", images));
  }
  const std::span<const std::uint8_t> stored = file.values_of<std::uint8_t>(*x);
  std::vector<std::uint8_t> pixels(stored.size());
  for (std::size_t first = 0; first < pixels.size(); first += image_bytes) {
    const std::uint8_t* from = &stored[first];
    for (std::size_t channel = 0; channel < channels; ++channel) {
      for (std::size_t column = 0; column < side; ++column) {
        for (std::size_t row = 0; row < side; ++row)
          pixels[first + (row * side + column) * channels + channel] = *from++;
      }
    }
  }
  return pixels;
}

Dataset read_split(const fs::path& path) {
  if (!fs::exists(path)) return {};
  const MatFile file(path);
  std::vector<int> labels = labels_in(file);
  std::vector<std::uint8_t> pixels = pixels_in(file, labels.size());
  Dataset::Description description{{side, side, channels}};
  for (int digit = 0; digit < digits; ++digit)
    description.class_names.push_back(std::to_string(digit));
  return {std::move(description), std::move(pixels), std::move(labels)};
}

class SvhnReader : public PublishedReader {
 public:
  [[nodiscard]] std::string format() const override {
    return fmt::format("a folder with SVHN's {} and {}", train_name, test_name);
  }

  [[nodiscard]] bool accepts(const fs::path& path) const override {
    if (!fs::is_directory(path))
      return path.filename() == train_name || path.filename() == test_name;
    return fs::exists(path / train_name) || fs::exists(path / test_name);
  }

  [[nodiscard]] Data read(const fs::path& path, const ReadOptions& options) const override {
    const fs::path folder = fs::is_directory(path) ? path : path.parent_path();
    return {options.needs_train ? read_split(folder / train_name) : Dataset(),
            read_split(folder / test_name)};
  }

  [[nodiscard]] std::vector<std::string> standard_sets() const override { return {"svhn"}; }
};

}  // namespace

std::shared_ptr<const DataReader> make_svhn_reader() { return std::make_shared<SvhnReader>(); }

}  // namespace bnnopt::datasets
