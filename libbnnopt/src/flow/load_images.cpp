// Images without labels, for a model to predict.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/data/npy.hpp"
#include "bnnopt/flow/load.hpp"

namespace bnnopt {

namespace {

namespace fs = std::filesystem;

void arrange(Array& array, const Shape& shape) {
  const auto [height, width, channels] = shape;
  const auto is_batch_of = [&](const std::vector<std::int64_t>& image) {
    return array.dims.size() == image.size() + 1 && array.dims.front() > 0 &&
           std::equal(image.begin(), image.end(), array.dims.begin() + 1);
  };
  if (is_batch_of({height, width, channels})) return;
  // A flat colour image does not say whether its channels came first or last.
  if ((channels == 1 || shape.pixels() == 1) && is_batch_of({shape.size()})) return;
  if (channels == 1 && is_batch_of({height, width})) return;
  if (!is_batch_of({channels, height, width})) {
    throw Error(fmt::format("its shape is ({}); the model takes (images, {}, {}, {})",
                            fmt::join(array.dims, ", "), height, width, channels));
  }
  move_channels_last(array.values, shape);
}

// To a model that was trained on 0 to 255, rescaled images would all look black. Those from 0 to 1
// can be put back, but a standardization could have used any mean and deviation.
void restore_raw_range(Array& array, const Preprocessing& preprocessing) {
  constexpr float white = 255;
  // Beyond what standardized images reach, and below the deviation of 8-bit ones.
  constexpr float narrow = 10;
  auto* values = std::get_if<std::vector<float>>(&array.values);
  if (values == nullptr || preprocessing.deviation.empty()) return;
  const float mean = preprocessing.mean.front();
  const float deviation = preprocessing.deviation.front();
  const auto [low, high] = std::ranges::minmax(*values);
  if (deviation <= narrow || low <= -narrow || high >= narrow) return;

  const bool fits_bytes = mean >= 0 && mean < white && deviation <= white;
  if (fits_bytes && low >= 0 && high <= 1) {
    for (float& value : *values) value *= white;
  } else if (std::ranges::any_of(
                 *values, [](float value) { return value < 0 || value != std::floor(value); })) {
    throw Error(fmt::format(
        "its values lie between {:.3g} and {:.3g}, but the model was trained on values with a "
        "deviation of {:.0f}; save them without normalizing, as the model does that itself",
        low, high, deviation));
  }
}

void arrange(Array& array, const Shape& shape, const DeclaredInput& declared) {
  if (array.dims.empty() || array.dims.front() == 0 ||
      !std::ranges::equal(std::span(array.dims).subspan(1), declared.dims)) {
    throw Error(fmt::format("its shape is ({}); the model takes (images, {})",
                            fmt::join(array.dims, ", "), fmt::join(declared.dims, ", ")));
  }
  if (declared.channels_first) move_channels_last(array.values, shape);
}

Images unlabelled(Dataset::Pixels pixels, std::size_t count, const Model& model) {
  const Dataset data({.shape = model.graph.input_shape(), .class_names = {"unknown"}},
                     std::move(pixels), std::vector<int>(count));
  return preprocessed(data, model.preprocessing);
}

}  // namespace

Images load_images(const fs::path& path, const Model& model,
                   const std::optional<DeclaredInput>& declared) {
  Array array = read_npy(path);
  try {
    if (declared) {
      arrange(array, model.graph.input_shape(), *declared);
    } else {
      arrange(array, model.graph.input_shape());
      restore_raw_range(array, model.preprocessing);
    }
    return unlabelled(std::move(array.values), array.dims.front(), model);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot use '{}': {}", path.string(), error.what()));
  }
}

Images load_image_files(const Registry& registry, std::span<const fs::path> files,
                        const Model& model) {
  if (files.empty()) throw Error("there are no images to predict; give at least one");
  for (const auto& [unused, reader] : registry.readers.entries()) {
    if (!reader->accepts_image(files.front())) continue;
    return unlabelled(reader->read_images(files, model.graph.input_shape(),
                                          model.resize.value_or(Resize::stretch)),
                      files.size(), model);
  }
  throw Error(fmt::format("'{}' is no image file that bnnopt reads; give PNG or JPEG",
                          files.front().string()));
}

}  // namespace bnnopt
