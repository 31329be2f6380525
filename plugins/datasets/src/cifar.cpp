// The binary versions of CIFAR-10 and CIFAR-100.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "archive.hpp"
#include "cifar_layout.hpp"
#include "fetch.hpp"
#include "naming.hpp"
#include "readers.hpp"
#include "source.hpp"

namespace bnnopt::datasets {

namespace {

namespace fs = std::filesystem;

constexpr Shape shape{32, 32, 3};
constexpr std::size_t plane_bytes = 1024;
constexpr std::size_t image_bytes = 3 * plane_bytes;
constexpr std::size_t usual_train_images = 50'000;

struct Records {
  std::vector<std::uint8_t> pixels;
  std::vector<int> labels;
};

Records read_records(const CifarLayout& layout, Source& source) {
  Records records;
  const std::size_t usual_bytes =
      usual_train_images / (layout.batch_names.size() - 1) * image_bytes;
  records.pixels.reserve(static_cast<std::size_t>(
      std::clamp(source.capacity(), 0.0, static_cast<double>(usual_bytes))));
  std::vector<std::uint8_t> record(layout.label_bytes + image_bytes);
  const std::uint8_t* planes = &record[layout.label_bytes];
  std::array<std::uint8_t, image_bytes> image{};
  while (const std::size_t count = source.read(record)) {
    if (count < record.size()) {
      throw source.damaged(fmt::format("it is truncated, or its records are not {}'s {} bytes",
                                       layout.title, record.size()));
    }
    const std::uint8_t label = record[layout.label_bytes - 1];
    if (label >= layout.class_names.size()) {
      throw source.damaged(fmt::format("image {} has the label {}, and {}'s are 0 to {}",
                                       records.labels.size(), label, layout.title,
                                       layout.class_names.size() - 1));
    }
    if (std::ssize(records.pixels) > max_data_bytes / std::ssize(layout.batch_names)) {
      throw source.damaged(fmt::format("it is far larger than a {} batch", layout.title));
    }
    for (std::size_t pixel = 0; pixel < plane_bytes; ++pixel) {
      for (std::size_t channel = 0; channel < 3; ++channel) {
        image[3 * pixel + channel] = planes[channel * plane_bytes + pixel];
      }
    }
    records.pixels.insert(records.pixels.end(), image.begin(), image.end());
    records.labels.push_back(label);
  }
  if (records.labels.empty()) throw source.damaged("it is empty");
  return records;
}

// Empties `batches` as it goes, so that the pixels are not held twice.
Dataset join(const CifarLayout& layout, std::span<Records> batches) {
  Records all = std::move(batches.front());
  all.pixels.reserve(batches.size() * all.pixels.size());
  for (Records& batch : batches.subspan(1)) {
    all.pixels.insert(all.pixels.end(), batch.pixels.begin(), batch.pixels.end());
    all.labels.insert(all.labels.end(), batch.labels.begin(), batch.labels.end());
    batch = {};
  }
  return {
      {shape, {layout.class_names.begin(), layout.class_names.end()}, /*mirror_invariant=*/true},
      std::move(all.pixels),
      std::move(all.labels)};
}

// Null for a file that is no batch.
const CifarLayout* layout_of(const fs::path& file) {
  for (const CifarLayout& layout : cifar_layouts) {
    if (layout.has(file)) return &layout;
  }
  return nullptr;
}

bool holds_batches(const fs::path& folder) {
  return std::ranges::any_of(files_in(folder), layout_of);
}

// Of the binary version, which may have the other beside it.
bool is_cifar_archive(const fs::path& file) {
  const std::string name = lower_case(file.filename().string());
  return is_archive(file) && name.find("python") == std::string::npos &&
         name.find("cifar") != std::string::npos;
}

// The folders of batches or the archives that `path` may stand for.
std::vector<fs::path> find_sets(const fs::path& path) {
  if (!fs::is_directory(path)) {
    if (layout_of(path) != nullptr) return {fs::absolute(path).parent_path()};
    return is_archive(path) ? std::vector{path} : std::vector<fs::path>();
  }
  if (holds_batches(path)) return {path};
  const auto folders = [&](std::string_view CifarLayout::* name) {
    std::vector<fs::path> found;
    for (const CifarLayout& layout : cifar_layouts) {
      if (holds_batches(path / layout.*name)) found.push_back(path / layout.*name);
    }
    return found;
  };
  std::vector<fs::path> sets = folders(&CifarLayout::folder);
  if (sets.empty())
    std::ranges::copy_if(files_in(path), std::back_inserter(sets), is_cifar_archive);
  return sets.empty() ? folders(&CifarLayout::python_folder) : sets;
}

// Gathers the batches of one set, in whatever order they come. The first tells which set it is.
class Batches {
 public:
  Batches(fs::path set, const ReadOptions& options)
      : set_(std::move(set)), needs_train_(options.needs_train) {}

  [[nodiscard]] bool needs(const fs::path& file) {
    const CifarLayout* layout = layout_of(file);
    if (layout == nullptr) return false;
    if (layout_ != nullptr && layout != layout_) {
      throw Error(fmt::format("'{}' holds both {} and {}; give each a folder of its own",
                              set_.string(), layout_->title, layout->title));
    }
    if (!file.has_extension()) {
      throw Error(fmt::format("'{}' is {}'s Python version, which holds pickles; use {}",
                              set_.string(), layout->title, layout->archive()));
    }
    layout_ = layout;
    batches_.resize(layout->batch_names.size());
    return layout->batch_of(file) >= first_needed();
  }

  void read(const fs::path& file, Source& source) {
    batches_.at(layout_->batch_of(file)) = read_records(*layout_, source);
  }

  Data finish() {
    if (layout_ == nullptr) {
      throw Error(fmt::format("'{}' holds no CIFAR batches; unpack it, and give the data's folder",
                              set_.string()));
    }
    // A file that is cut between two records can be told only by its siblings.
    const std::span<Records> train = std::span(batches_).first(batches_.size() - 1);
    std::size_t train_images = 0;
    for (const Records& batch : train) train_images = std::max(train_images, batch.labels.size());
    for (std::size_t batch = first_needed(); batch < batches_.size(); ++batch) {
      const std::size_t images = batches_[batch].labels.size();
      if (images == 0 || (batch < train.size() && images < train_images)) {
        throw Error(fmt::format("'{}' has no whole {}.bin; use all of {}", set_.string(),
                                layout_->batch_names[batch], layout_->archive()));
      }
    }
    return {.train = join(*layout_, train), .test = join(*layout_, std::span(batches_).last(1))};
  }

 private:
  [[nodiscard]] std::size_t first_needed() const { return needs_train_ ? 0 : batches_.size() - 1; }

  fs::path set_;
  bool needs_train_;
  const CifarLayout* layout_ = nullptr;
  std::vector<Records> batches_;
};

class CifarReader : public PublishedReader {
 public:
  [[nodiscard]] std::string format() const override {
    return "the binary version of CIFAR-10 or CIFAR-100, as a folder or an archive";
  }

  [[nodiscard]] bool accepts(const fs::path& path) const override {
    return !find_sets(path).empty();
  }

  [[nodiscard]] Data read(const fs::path& path, const ReadOptions& options) const override {
    const std::vector<fs::path> sets = find_sets(path);
    const fs::path& set = sets.at(0);
    if (sets.size() > 1) {
      throw Error(fmt::format("'{}' holds both '{}' and '{}'; name one of them", path.string(),
                              set.filename().string(), sets[1].filename().string()));
    }
    Batches batches(set, options);
    if (!fs::is_directory(set)) {
      for_each_member(set, [&](const fs::path& name, Source& member) {
        if (batches.needs(name)) batches.read(name, member);
      });
    }
    for (const fs::path& file : files_in(set)) {
      if (!batches.needs(file)) continue;
      FileSource source(file);
      batches.read(file, source);
    }
    return batches.finish();
  }

  [[nodiscard]] std::vector<std::string> standard_sets() const override {
    std::vector<std::string> sets;
    sets.reserve(cifar_layouts.size());
    for (const CifarLayout& layout : cifar_layouts) sets.emplace_back(layout.name);
    return sets;
  }
};

}  // namespace

std::shared_ptr<const DataReader> make_cifar_reader() { return std::make_shared<CifarReader>(); }

}  // namespace bnnopt::datasets
