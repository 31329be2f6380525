// MNIST's format: a file of images and a file of labels for each split.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <optional>

#include "fetch.hpp"
#include "naming.hpp"
#include "readers.hpp"
#include "source.hpp"

namespace bnnopt::datasets {

namespace {

namespace fs = std::filesystem;

struct FileName {
  /// What tells sets in one folder apart, such as "emnist-digits-".
  std::string prefix;
  bool is_train = false;
  bool is_labels = false;
};

// Unpackers and mirrors write '.' or '_' for '-', and "test" for "t10k".
std::optional<FileName> parse_name(const fs::path& path) {
  std::string name =
      lower_case((extension_of(path) == ".gz" ? path.stem() : path.filename()).string());
  std::ranges::replace_if(name, [](char letter) { return letter == '.' || letter == '_'; }, '-');
  if (!name.ends_with("-ubyte")) return {};
  for (const std::string_view split : {"train", "t10k", "test"}) {
    for (const std::string_view kind : {"images", "labels"}) {
      const std::size_t at = name.rfind(fmt::format("{}-{}-idx", split, kind));
      if (at != std::string::npos)
        return {{name.substr(0, at), split == "train", kind == "labels"}};
    }
  }
  return {};
}

struct SplitFiles {
  fs::path images;
  fs::path labels;
};

struct SetFiles {
  SplitFiles train;
  SplitFiles test;
};

// The sets in a folder by their prefix or, given a file, the one that it belongs to.
std::map<std::string, SetFiles> find_sets(const fs::path& path) {
  const bool is_folder = fs::is_directory(path);
  const std::optional<FileName> chosen = is_folder ? std::nullopt : parse_name(path);
  std::map<std::string, SetFiles> sets;
  if (!is_folder && !chosen) return sets;

  for (const fs::path& file : files_in(is_folder ? path : fs::absolute(path).parent_path())) {
    const std::optional<FileName> name = parse_name(file);
    if (!name || (chosen && name->prefix != chosen->prefix)) continue;
    SplitFiles& split = name->is_train ? sets[name->prefix].train : sets[name->prefix].test;
    fs::path& slot = name->is_labels ? split.labels : split.images;
    if (slot.empty() || extension_of(slot) == ".gz") slot = file;
  }
  // torchvision keeps the files one folder down.
  return sets.empty() && fs::is_directory(path / "raw") ? find_sets(path / "raw") : sets;
}

struct IdxFile {
  std::vector<int> dims;
  std::vector<std::uint8_t> values;
};

std::vector<int> read_header(FileSource& file, int min_rank, int max_rank) {
  const auto next_word = [&] {
    std::array<std::uint8_t, 4> bytes{};
    if (file.read(bytes) < bytes.size()) throw file.damaged("it is truncated");
    std::int64_t word = 0;
    for (const std::uint8_t byte : bytes) word = word * 256 + byte;
    return word;
  };
  constexpr int unsigned_bytes = 0x800;
  const std::int64_t rank = next_word() - unsigned_bytes;
  if (rank < min_rank || rank > max_rank) {
    throw file.damaged(
        fmt::format("it is not an IDX file of 8-bit {}", max_rank == 1 ? "labels" : "images"));
  }
  std::vector<std::int64_t> dims(rank);
  std::ranges::generate(dims, next_word);
  double bytes = 1;
  for (const std::int64_t dim : dims) bytes *= static_cast<double>(dim);

  const std::string claim = fmt::format("its header claims {} values", fmt::join(dims, "x"));
  if (bytes == 0) throw file.damaged(claim);
  if (bytes > max_data_bytes || std::ranges::max(dims) > std::numeric_limits<int>::max()) {
    throw file.damaged(fmt::format("{}, and the limit is {} GiB", claim, max_data_bytes >> 30));
  }
  if (bytes > file.capacity()) throw file.damaged(claim + ", so it is truncated");
  return {dims.begin(), dims.end()};
}

IdxFile read_idx(const fs::path& path, int min_rank, int max_rank) {
  FileSource file(path);
  IdxFile idx{read_header(file, min_rank, max_rank)};
  std::size_t size = 1;
  for (const int dim : idx.dims) size *= dim;

  // Memory is touched only as the file proves to hold what its header claims.
  constexpr std::size_t step = 1U << 22U;
  idx.values.reserve(size);
  for (std::size_t done = 0; done < size; done += step) {
    idx.values.resize(std::min(done + step, size));
    const std::span<std::uint8_t> part = std::span(idx.values).subspan(done);
    if (file.read(part) < part.size()) throw file.damaged("it is truncated");
  }
  std::array<std::uint8_t, 1> extra{};
  if (file.read(extra) > 0) throw file.damaged("it is longer than its header says");
  return idx;
}

std::vector<int> read_labels(const SplitFiles& files) {
  if (files.images.empty() != files.labels.empty()) {
    const bool has_images = files.labels.empty();
    throw Error(fmt::format("'{}' has no file of {} beside it; copy that there too",
                            (has_images ? files.images : files.labels).string(),
                            has_images ? "labels" : "images"));
  }
  if (files.labels.empty()) return {};
  const IdxFile idx = read_idx(files.labels, 1, 1);
  return {idx.values.begin(), idx.values.end()};
}

Dataset read_split(const SplitFiles& files, std::vector<int> labels, int classes) {
  if (labels.empty()) return {};
  IdxFile idx = read_idx(files.images, 3, 4);
  if (idx.dims[0] != std::ssize(labels)) {
    throw Error(fmt::format("'{}' has {} images, but '{}' has {} labels; use files of one data set",
                            files.images.string(), idx.dims[0], files.labels.string(),
                            labels.size()));
  }
  idx.dims.resize(4, 1);
  Dataset::Description description{.shape = {idx.dims[1], idx.dims[2], idx.dims[3]}};
  for (int label = 0; label < classes; ++label) {
    description.class_names.push_back(std::to_string(label));
  }
  return {std::move(description), std::move(idx.values), std::move(labels)};
}

class IdxReader : public PublishedReader {
 public:
  [[nodiscard]] std::string format() const override {
    return "a folder of IDX files such as train-images-idx3-ubyte.gz";
  }

  [[nodiscard]] bool accepts(const fs::path& path) const override {
    return !find_sets(path).empty();
  }

  [[nodiscard]] Data read(const fs::path& path, const ReadOptions& options) const override {
    const std::map<std::string, SetFiles> sets = find_sets(path);
    if (sets.size() != 1) {
      throw Error(fmt::format("'{}' holds {} IDX data sets; name a file of the one that you want",
                              path.string(), sets.size()));
    }
    const auto& [train, test] = sets.begin()->second;
    std::vector<int> train_labels = read_labels(train);
    std::vector<int> test_labels = read_labels(test);
    int classes = 0;
    for (const int label : train_labels) classes = std::max(classes, label + 1);
    for (const int label : test_labels) classes = std::max(classes, label + 1);

    Data data{.test = read_split(test, std::move(test_labels), classes)};
    if (options.needs_train) data.train = read_split(train, std::move(train_labels), classes);
    if (!data.train.empty() && !data.test.empty() && data.train.shape() != data.test.shape()) {
      throw Error(fmt::format("'{}' has images of {}, but '{}' of {}; use files of one data set",
                              train.images.string(), to_string(data.train.shape()),
                              test.images.string(), to_string(data.test.shape())));
    }
    return data;
  }

  [[nodiscard]] std::vector<std::string> standard_sets() const override {
    return {"mnist", "fashion-mnist"};
  }
};

}  // namespace

std::shared_ptr<const DataReader> make_idx_reader() { return std::make_shared<IdxReader>(); }

}  // namespace bnnopt::datasets
