#include "bnnopt/flow/load.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/data/npy.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "bnnopt/networks/networks.hpp"

namespace bnnopt {

namespace {

namespace fs = std::filesystem;

// Makes "CIFAR10" and "cifar-10" one name, and "LeNet-5" and "lenet5".
std::string plain(std::string_view name) {
  std::string result;
  for (const unsigned char letter : name) {
    if (letter != '-' && letter != '_') result += static_cast<char>(std::tolower(letter));
  }
  return result;
}

fs::path folder_of(const StandardSet& set) {
  const std::vector<fs::path> folders = data_folders();
  for (const fs::path& folder : folders) {
    if (fs::exists(folder / set.name)) return folder / set.name;
  }
  throw Error(fmt::format("the data set {} is not installed; give its path, or {} into '{}'",
                          set.name, set.how_to_get, (folders.front() / set.name).string()));
}

fs::path locate(const Registry& registry, const std::string& source) {
  if (fs::exists(source)) return source;
  std::vector<std::string> names;
  for (const auto& [unused, reader] : registry.readers.entries()) {
    for (const StandardSet& set : reader->standard_sets()) {
      if (plain(set.name) == plain(source)) return folder_of(set);
      names.push_back(set.name);
    }
  }
  throw Error(fmt::format("there is no data at '{}'; check the path, or name a standard set ({})",
                          source, fmt::join(names, ", ")));
}

Data read(const Registry& registry, const fs::path& path, const ReadOptions& options) {
  std::vector<std::string> formats;
  for (const auto& [unused, reader] : registry.readers.entries()) {
    if (reader->accepts(path)) return reader->read(path, options);
    formats.push_back(reader->format());
  }
  throw Error(fmt::format("'{}' is not data in a format that bnnopt reads; give {}", path.string(),
                          fmt::join(formats, ", or ")));
}

template <class Value>
void move_channels_last(std::vector<Value>& values, const Shape& shape) {
  for (auto image = values.begin(); image != values.end(); image += shape.size()) {
    const std::vector<Value> planes(image, image + shape.size());
    for (std::int64_t at = 0; at < shape.size(); ++at) {
      image[at] = planes[at % shape.channels * shape.pixels() + at / shape.channels];
    }
  }
}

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
  std::visit([&](auto& values) { move_channels_last(values, shape); }, array.values);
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

  const bool fits_bytes = mean > 0 && mean < white && deviation <= white / 2;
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

}  // namespace

std::vector<fs::path> data_folders() {
  std::vector<fs::path> folders;
  if (const char* chosen = std::getenv("BNNOPT_DATA"); chosen != nullptr && *chosen != '\0') {
    folders.emplace_back(chosen);
  } else if (const char* home = std::getenv("HOME")) {
    folders.push_back(fs::path(home) / ".local/share/bnnopt");
  }
  folders.emplace_back("/usr/share/datasets");
  return folders;
}

Data load_data(const Registry& registry, const std::string& source, const ReadOptions& options) {
  static_cast<void>(registry.readers.get());
  try {
    return read(registry, locate(registry, source), options);
  } catch (const fs::filesystem_error& error) {
    throw Error(fmt::format("cannot read '{}': {}; check the path and its permissions", source,
                            error.code().message()));
  }
}

Dataset load_test_split(const Registry& registry, const std::string& source) {
  Data data = load_data(registry, source, {.needs_train = false});
  if (data.test.empty()) {
    throw Error(fmt::format("'{}' has no test images; name a data set that has", source));
  }
  return std::move(data.test);
}

Model load_network(const std::string& source, const Data& data) {
  const auto names = network_names();
  const auto name = std::ranges::find(names, plain(source));
  if (name == names.end()) {
    std::error_code ignored;
    if (fs::exists(source, ignored) || fs::path(source).has_extension()) return load_model(source);
    throw Error(fmt::format("there is no network '{}'; give a .bnn file, or choose from {}", source,
                            fmt::join(names, ", ")));
  }
  const Dataset& images = data.train.empty() ? data.test : data.train;
  if (images.empty()) return make_network(*name);
  try {
    return make_network(*name, {.input = images.shape(), .classes = images.classes()});
  } catch (const Error& error) {
    throw Error(fmt::format("{} does not fit images of {}: {}", *name, to_string(images.shape()),
                            error.what()));
  }
}

Images load_images(const fs::path& path, const Model& model) {
  Array array = read_npy(path);
  try {
    const Shape shape = model.graph.input_shape();
    arrange(array, shape);
    restore_raw_range(array, model.preprocessing);
    const Dataset unlabelled({.shape = shape, .class_names = {"unknown"}}, std::move(array.values),
                             std::vector<int>(array.dims.front()));
    return preprocessed(unlabelled, model.preprocessing);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot use '{}': {}", path.string(), error.what()));
  }
}

}  // namespace bnnopt
