// NumPy's arrays: a .npz file, or a folder of .npy or .npz files. Their names say what they are.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "archive.hpp"
#include "bnnopt/data/npy.hpp"
#include "classes.hpp"
#include "readers.hpp"

namespace bnnopt::datasets {

namespace {

namespace fs = std::filesystem;

enum class Role { samples, labels, class_names };
using Slot = std::pair<Split, Role>;

std::optional<Role> role_of(const std::string& name) {
  if (is_one_of(plain(name), {"classes", "classnames", "labelnames", "targetnames"}))
    return Role::class_names;
  const std::vector<std::string> words = words_of(name);
  const auto has = [&](std::initializer_list<std::string_view> any) {
    return std::ranges::any_of(words,
                               [&](const std::string& word) { return is_one_of(word, any); });
  };
  if (has({"names", "mean", "std", "pred", "predicted"})) return {};
  if (has({"y", "label", "labels", "target", "targets"})) return Role::labels;
  if (has({"x", "image", "images", "img", "imgs", "data", "features", "inputs"}))
    return Role::samples;
  return {};
}

bool is_npz(const fs::path& file) { return extension_of(file) == ".npz"; }
bool is_npy(const fs::path& file) { return extension_of(file) == ".npy"; }

// A .npy file stands for those beside it.
std::vector<fs::path> files_of(const fs::path& path) {
  const bool is_folder = fs::is_directory(path);
  if (!is_folder && !is_npy(path))
    return is_npz(path) ? std::vector{path} : std::vector<fs::path>();
  std::vector<fs::path> files = files_in(is_folder ? path : fs::absolute(path).parent_path());
  std::erase_if(files, [&](const fs::path& file) {
    return !(is_npy(file) && role_of(file.stem().string())) && !(is_folder && is_npz(file));
  });
  return files;
}

// An array, which is a .npy file or the member of a .npz file.
struct Entry {
  fs::path file;
  std::string member;
  Array array;

  [[nodiscard]] std::string name() const {
    return member.empty() ? file.string() : fmt::format("{}:{}", file.string(), member);
  }
};

std::optional<Slot> slot_of(const Entry& entry, std::size_t members, std::optional<Split> of_file) {
  const std::string file = entry.file.stem().string();
  std::string name = entry.member.empty() ? file : fs::path(entry.member).stem().string();
  // These are the names that numpy.savez gives to arrays that have none.
  if (members == 1 && name == "arr_0") name = file;
  if (members == 2 && name == "arr_0") name = "x";
  if (members == 2 && name == "arr_1") name = "y";
  const std::optional<Role> role = role_of(name);
  if (!role) return {};
  if (role == Role::class_names) return Slot{Split::train, *role};
  return Slot{split_of(name).value_or(of_file.value_or(Split::train)), *role};
}

std::map<Slot, Entry> find_arrays(const fs::path& path) {
  std::map<Slot, Entry> entries;
  std::vector<std::string> others;
  for (const fs::path& file : files_of(path)) {
    std::vector<Entry> found;
    if (is_npy(file)) {
      found.push_back({file});
    } else {
      for_each_member(file, [&](const fs::path& member, Source& /*bytes*/) {
        if (is_npy(member) && !is_hidden(member)) found.push_back({file, member.string()});
      });
    }
    // A file that is named on its own is all of the data, whatever it is called.
    const auto split = file == path ? std::nullopt : split_of(file.stem().string());
    for (const Entry& entry : found) {
      const std::optional<Slot> slot = slot_of(entry, found.size(), split);
      if (!slot) {
        others.push_back(fs::path(entry.member).stem().string());
      } else if (!entries.emplace(*slot, entry).second && slot->second != Role::class_names) {
        throw Error(
            fmt::format("'{}' and '{}' are named as the same part of a data set; give one "
                        ".npz file, or a folder, with only one of them",
                        entries[*slot].name(), entry.name()));
      }
    }
  }
  if (entries.size() == entries.count({Split::train, Role::class_names})) {
    throw Error(
        fmt::format("'{}' has no arrays of images and labels{}{}; call them x and y, or "
                    "x_train, y_train, x_test and y_test",
                    path.string(), others.empty() ? "" : ", only ", fmt::join(others, ", ")));
  }
  return entries;
}

void load(Entry& entry) {
  const auto decode = [&](Source& source) {
    entry.array = read_npy(source.name(), source.capacity(),
                           [&](std::span<std::uint8_t> bytes) { return source.read(bytes); });
  };
  if (entry.member.empty()) {
    FileSource source(entry.file);
    decode(source);
    return;
  }
  for_each_member(entry.file, [&](const fs::path& member, Source& source) {
    if (member == entry.member) decode(source);
  });
}

std::size_t hot_column(std::span<const float> row, const Part& part) {
  const auto ones = std::ranges::count(row, 1);
  const bool is_binary = ones + std::ranges::count(row, 0) == std::ssize(row);
  if (is_binary && ones == 1) return std::ranges::find(row, 1) - row.begin();
  throw Error(fmt::format("row {} of '{}' {}; bnnopt needs exactly one class for each image",
                          part.labels.size(), part.origin,
                          is_binary
                              ? fmt::format("marks {} classes, as multi-label data does", ones)
                              : "holds several numbers, and is not one-hot"));
}

// Returns the number of columns if there are one-hot labels, and otherwise 0.
int read_labels(Entry& entry, Part& part) {
  load(entry);
  const std::vector<int>& dims = entry.array.dims;
  const int columns = dims.size() == 2 ? dims[1] : 1;
  part.origin = entry.name();
  part.labels = std::move(entry.array.texts);
  if (dims.empty() || dims.size() > 2 || columns == 0 || (columns > 1 && !part.labels.empty())) {
    throw Error(fmt::format("'{}' has the shape ({}); save one label for each image", part.origin,
                            fmt::join(dims, ", ")));
  }
  const auto numbers =
      std::visit([](const auto& any) { return std::vector<float>(any.begin(), any.end()); },
                 entry.array.values);
  for (std::size_t at = 0; at < numbers.size(); at += columns) {
    part.labels.push_back(
        columns == 1 ? numbered_class(numbers[at], part)
                     : std::to_string(hot_column(std::span(numbers).subspan(at, columns), part)));
  }
  return columns == 1 || numbers.empty() ? 0 : columns;
}

void read_samples(Entry& entry, Part& part) {
  load(entry);
  Array& array = entry.array;
  if (!array.texts.empty())
    throw Error(fmt::format("'{}' holds strings; save the images' pixels", entry.name()));
  if (array.dims.empty() || array.dims[0] != std::ssize(part.labels) ||
      std::ranges::count(array.dims, 0) > 0) {
    throw Error(
        fmt::format("'{}' has the shape ({}), and '{}' has {} labels; save an image for "
                    "each label, along the first axis",
                    entry.name(), fmt::join(array.dims, ", "), part.origin, part.labels.size()));
  }
  part.origin = entry.name();
  part.dims.assign(array.dims.begin() + 1, array.dims.end());
  part.values = std::move(array.values);
}

// The labels are either among the names, or positions in their list.
std::vector<std::string> name_classes(Entry& entry, Parts& parts) {
  std::vector<std::string> names;
  std::map<std::string, std::string> meanings;
  for (const std::string& text : entry.array.texts) {
    names.push_back(class_name(text, fmt::format("'{}'", entry.name())));
    meanings[names.back()] = names.back();
  }
  const auto is_named = [&](const auto& split) {
    return std::ranges::all_of(split.second.labels,
                               [&](const std::string& label) { return meanings.contains(label); });
  };
  if (std::ranges::all_of(parts, is_named)) return names;
  meanings.clear();
  for (std::size_t at = 0; at < names.size(); ++at) meanings[std::to_string(at)] = names[at];
  for (auto& [split, part] : parts) {
    for (std::string& label : part.labels) {
      if (!meanings.contains(label)) {
        throw Error(
            fmt::format("'{}' has the label {}, but '{}' names {} classes; count them "
                        "from 0",
                        part.origin, label, entry.name(), names.size()));
      }
      label = meanings[label];
    }
  }
  return names;
}

class NumpyReader : public DataReader {
 public:
  [[nodiscard]] std::string format() const override {
    return "a .npz file or a folder of .npy files";
  }

  [[nodiscard]] bool accepts(const fs::path& path) const override {
    return is_npy(path) || !files_of(path).empty();
  }

  [[nodiscard]] Data read(const fs::path& path, const ReadOptions& options) const override {
    if (is_npy(path) && !role_of(path.stem().string())) {
      throw Error(
          fmt::format("'{}' is one array, and data needs labels too; save x.npy and y.npy "
                      "in a folder, or both in a .npz file",
                      path.string()));
    }
    std::map<Slot, Entry> entries = find_arrays(path);
    auto names = entries.extract({Split::train, Role::class_names});
    Parts parts;
    int columns = 0;
    for (auto& [slot, entry] : entries) {
      const bool is_labels = slot.second == Role::labels;
      if (!entries.contains({slot.first, is_labels ? Role::samples : Role::labels})) {
        throw Error(
            fmt::format("'{}' has no array of {} beside it; add one, as in x_test and "
                        "y_test",
                        entry.name(), is_labels ? "images" : "labels"));
      }
      if (is_labels) columns = std::max(columns, read_labels(entry, parts[slot.first]));
    }
    std::erase_if(parts, [](const auto& split) { return split.second.labels.empty(); });
    if (parts.empty()) throw Error(fmt::format("'{}' holds no images; save some", path.string()));

    std::vector<std::string> classes = classes_in(parts, ClassOrder::by_value);
    if (names) load(names.mapped());
    if (names && !names.mapped().array.texts.empty()) {
      classes = name_classes(names.mapped(), parts);
    } else if (columns > 0) {
      // A one-hot column is a class even if no image has it.
      Entry numbers{path};
      for (int at = 0; at < columns; ++at) numbers.array.texts.push_back(std::to_string(at));
      classes = name_classes(numbers, parts);
    }
    for (auto& [split, part] : parts) {
      if (needs_samples(parts, split, options))
        read_samples(entries.at({split, Role::samples}), part);
    }
    return assemble(std::move(parts), classes, options.shape);
  }
};

}  // namespace

std::shared_ptr<const DataReader> make_numpy_reader() { return std::make_shared<NumpyReader>(); }

}  // namespace bnnopt::datasets
