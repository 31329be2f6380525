#include "bnnopt/flow/load.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "bnnopt/base/error.hpp"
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

struct StandardSet {
  std::string name;
  const DataReader* reader;
};

// `complaint` says what else `name` could have been.
StandardSet find_set(const Registry& registry, const std::string& name,
                     const std::string& complaint) {
  std::vector<std::string> names;
  for (const auto& [unused, reader] : registry.readers.entries()) {
    for (const std::string& set : reader->standard_sets()) {
      if (plain(set) == plain(name)) return {set, reader.get()};
      names.push_back(set);
    }
  }
  throw Error(fmt::format("{} name a standard set ({})", complaint, fmt::join(names, ", ")));
}

fs::path locate(const Registry& registry, const std::string& source) {
  if (fs::exists(source)) return source;
  const auto [name, reader] = find_set(
      registry, source, fmt::format("there is no data at '{}'; check the path, or", source));
  for (const fs::path& folder : data_folders()) {
    // A download that failed may have left a folder with nothing of use.
    if (fs::exists(folder / name) && reader->accepts(folder / name)) return folder / name;
  }
  throw Error(fmt::format(
      "the data set {0} is not installed; run 'bnnopt fetch {0}', or give its path", name));
}

// Unset unless `data` holds 8-bit images that were divided by 255.
std::optional<Dataset> as_bytes(const Dataset& data) {
  if (data.empty()) return data;
  if (data.is_8_bit() || data.shape().pixels() == 1) return {};
  std::vector<std::uint8_t> bytes;
  std::vector<float> values(data.shape().size());
  for (int image = 0; image < data.size(); ++image) {
    data.read(image, values);
    for (const float value : values) {
      const float level = std::round(255 * value);
      if (level < 0 || level > 255 || std::abs(255 * value - level) > 1e-3F) return {};
      bytes.push_back(static_cast<std::uint8_t>(level));
    }
  }
  return Dataset(data.description(), std::move(bytes),
                 {data.labels().begin(), data.labels().end()});
}

// So that a model means the same by a pixel, whichever file it comes from.
Data with_bytes_restored(const Data& data) {
  Data restored = data;
  for (Dataset* part : {&restored.train, &restored.test, &restored.validation}) {
    std::optional<Dataset> bytes = as_bytes(*part);
    if (!bytes) return data;
    *part = std::move(*bytes);
  }
  return restored;
}

Data read(const Registry& registry, const fs::path& path, const ReadOptions& options) {
  std::vector<std::string> formats;
  for (const auto& [unused, reader] : registry.readers.entries()) {
    if (reader->accepts(path)) return with_bytes_restored(reader->read(path, options));
    formats.push_back(reader->format());
  }
  throw Error(fmt::format("'{}' is not data in a format that bnnopt reads; give {}", path.string(),
                          fmt::join(formats, ", or ")));
}

void require_file(const std::string& source) {
  std::error_code ignored;
  if (fs::exists(source, ignored) || fs::path(source).has_extension()) return;
  throw Error(fmt::format("there is no network '{}'; give a model's file, or choose from {}",
                          source, fmt::join(network_names(), ", ")));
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

fs::path fetch_data(const Registry& registry, const std::string& name, const FetchOptions& options,
                    const ProgressCallback& progress) {
  const auto [set, reader] =
      find_set(registry, name, fmt::format("there is no data set '{}';", name));
  const std::vector<fs::path> folders = data_folders();
  if (folders.size() == 1) throw Error("there is no folder for data; set BNNOPT_DATA to one");
  reader->fetch(set, folders.front() / set, options, progress);
  return folders.front() / set;
}

bool is_built_in(const std::string& network) {
  return std::ranges::count(network_names(), plain(network)) > 0;
}

Model load_network(const std::string& source, const Data& data) {
  if (!is_built_in(source)) {
    require_file(source);
    return load_model(source);
  }
  const std::string name = plain(source);
  const Dataset& images = data.train.empty() ? data.test : data.train;
  if (images.empty()) return make_network(name);
  try {
    Model model = make_network(name, {.input = images.shape(), .classes = images.classes()});
    model.feature_names = images.description().feature_names;
    return model;
  } catch (const Error& error) {
    throw Error(fmt::format("{} does not fit images of {}: {}", name, to_string(images.shape()),
                            error.what()));
  }
}

ModelFile open_network(const Registry& registry, const std::string& source,
                       const InputOptions& input) {
  if (is_built_in(source)) return {load_network(source)};
  require_file(source);
  return open_model(registry, source, input);
}

}  // namespace bnnopt
