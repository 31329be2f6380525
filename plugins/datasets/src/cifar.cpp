// CIFAR-10's binary version: five training batches and a test batch, each a run of records.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "archive.hpp"
#include "readers.hpp"
#include "source.hpp"

namespace bnnopt::datasets {

namespace {

namespace fs = std::filesystem;

constexpr Shape shape{32, 32, 3};
constexpr std::size_t plane_bytes = 1024;
constexpr std::size_t image_bytes = 3 * plane_bytes;
constexpr std::size_t usual_batch_images = 10'000;

constexpr std::array class_names{"airplane", "automobile", "bird",  "cat",  "deer",
                                 "dog",      "frog",       "horse", "ship", "truck"};
constexpr std::array batch_names{"data_batch_1", "data_batch_2", "data_batch_3",
                                 "data_batch_4", "data_batch_5", "test_batch"};
constexpr std::size_t test_batch = 5;

struct Records {
  std::vector<std::uint8_t> pixels;
  std::vector<int> labels;
};

// A record is a label and then the red, the green and the blue plane.
Records read_records(Source& source) {
  Records records;
  records.pixels.reserve(usual_batch_images * image_bytes);
  std::array<std::uint8_t, 1 + image_bytes> record{};
  std::array<std::uint8_t, image_bytes> image{};
  while (const std::size_t count = source.read(record)) {
    if (count < record.size()) {
      throw source.damaged(fmt::format(
          "it is truncated, or its records are not CIFAR-10's {} bytes", record.size()));
    }
    if (record[0] >= class_names.size()) {
      throw source.damaged(fmt::format("image {} has the label {}, and CIFAR-10's are 0 to 9",
                                       records.labels.size(), record[0]));
    }
    if (std::ssize(records.pixels) > max_data_bytes / std::ssize(batch_names)) {
      throw source.damaged("it is far larger than a CIFAR-10 batch");
    }
    for (std::size_t pixel = 0; pixel < plane_bytes; ++pixel) {
      for (std::size_t channel = 0; channel < 3; ++channel) {
        image[3 * pixel + channel] = record[1 + channel * plane_bytes + pixel];
      }
    }
    records.pixels.insert(records.pixels.end(), image.begin(), image.end());
    records.labels.push_back(record[0]);
  }
  if (records.labels.empty()) throw source.damaged("it is empty");
  return records;
}

// Empties `batches` as it goes, so that the pixels are not held twice.
Dataset join(std::span<Records> batches) {
  Records all;
  all.pixels.reserve(batches.size() * batches.front().pixels.size());
  for (Records& batch : batches) {
    all.pixels.insert(all.pixels.end(), batch.pixels.begin(), batch.pixels.end());
    all.labels.insert(all.labels.end(), batch.labels.begin(), batch.labels.end());
    batch = {};
  }
  return {{shape, {class_names.begin(), class_names.end()}, /*mirror_invariant=*/true},
          std::move(all.pixels),
          std::move(all.labels)};
}

// A position in `batch_names`, or its size for a file that is no batch.
std::size_t batch_of(const fs::path& file) {
  if (file.has_extension() && file.extension() != ".bin") return batch_names.size();
  return std::ranges::find(batch_names, file.stem().string()) - batch_names.begin();
}

bool is_batch(const fs::path& file) { return batch_of(file) < batch_names.size(); }

bool is_cifar_archive(const fs::path& file) {
  const std::string name = file.filename().string();
  return is_archive(file) &&
         (name.find("cifar") != std::string::npos || name.find("CIFAR") != std::string::npos);
}

// The folder of batches or the archive that `path` stands for, or an empty path.
fs::path find_set(const fs::path& path) {
  if (!fs::is_directory(path)) {
    if (is_batch(path)) return fs::absolute(path).parent_path();
    return is_archive(path) ? path : fs::path();
  }
  for (const fs::path& folder : {path, path / "cifar-10-batches-bin"}) {
    if (std::ranges::any_of(files_in(folder), is_batch)) return folder;
  }
  for (const fs::path& file : files_in(path)) {
    if (is_cifar_archive(file)) return file;
  }
  return fs::exists(path / "cifar-10-batches-py") ? path / "cifar-10-batches-py" : fs::path();
}

// Gathers the batches of one set, in whatever order they come.
class Batches {
 public:
  Batches(fs::path set, const ReadOptions& options)
      : set_(std::move(set)), first_needed_(options.needs_train ? 0 : test_batch) {}

  [[nodiscard]] bool needs(const fs::path& file) const {
    return is_batch(file) && batch_of(file) >= first_needed_;
  }

  void read(const fs::path& file, Source& source) {
    if (!file.has_extension()) {
      throw Error(fmt::format(
          "'{}' is CIFAR-10's Python version, which holds pickles; use cifar-10-binary.tar.gz",
          set_.string()));
    }
    batches_.at(batch_of(file)) = read_records(source);
  }

  Data finish() {
    // A file that is cut between two records can be told only by its siblings.
    std::size_t train_images = 0;
    for (const Records& batch : train()) train_images = std::max(train_images, batch.labels.size());
    for (std::size_t batch = first_needed_; batch < batches_.size(); ++batch) {
      const std::size_t images = batches_[batch].labels.size();
      if (images == 0 || (batch != test_batch && images < train_images)) {
        throw Error(fmt::format("'{}' has no whole {}.bin; use all of cifar-10-binary.tar.gz",
                                set_.string(), batch_names[batch]));
      }
    }
    return {.train = join(train()), .test = join(std::span(batches_).last(1))};
  }

 private:
  std::span<Records> train() { return std::span(batches_).first(test_batch); }

  fs::path set_;
  std::size_t first_needed_;
  std::array<Records, batch_names.size()> batches_;
};

class CifarReader : public DataReader {
 public:
  [[nodiscard]] std::string format() const override {
    return "CIFAR-10's binary version, as a folder or an archive";
  }

  [[nodiscard]] bool accepts(const fs::path& path) const override {
    return !find_set(path).empty();
  }

  [[nodiscard]] Data read(const fs::path& path, const ReadOptions& options) const override {
    const fs::path set = find_set(path);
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

  [[nodiscard]] std::vector<StandardSet> standard_sets() const override {
    return {{"cifar-10", "unpack cifar-10-binary.tar.gz"}};
  }
};

}  // namespace

std::shared_ptr<const DataReader> make_cifar_reader() { return std::make_shared<CifarReader>(); }

}  // namespace bnnopt::datasets
