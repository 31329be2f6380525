#include "image_tree.hpp"

#include <fmt/format.h>

#include "picture.hpp"
#include "source.hpp"

namespace bnnopt::datasets {

namespace {

namespace fs = std::filesystem;

// To pass over these as strays would lose a part of the data in silence.
bool is_other_image(const fs::path& file) {
  return is_one_of(extension_of(file), {".avif", ".bmp", ".dcm", ".gif", ".heic", ".pgm", ".ppm",
                                        ".tif", ".tiff", ".webp"});
}

// Stops, and returns true, once `visit` does. It follows no link to a folder, and so cannot loop.
bool any_image(const fs::path& folder, const auto& visit) {
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const fs::path& path = entry->path();
    if (is_hidden(path)) {
      entry.disable_recursion_pending();
    } else if ((is_picture(path) || is_other_image(path)) && !entry->is_directory() &&
               visit(path)) {
      return true;
    }
  }
  return false;
}

// Unpacking an archive often wraps its contents in one more folder.
std::vector<fs::path> unwrapped_folders_in(const fs::path& folder) {
  std::vector<fs::path> folders = image_folders_in(folder);
  while (folders.size() == 1 && !fs::is_symlink(folders[0])) {
    std::vector<fs::path> inner = image_folders_in(folders[0]);
    const bool is_split = split_of(folders[0].filename().string()).has_value();
    const bool repeats = folders[0].filename() == folders[0].parent_path().filename();
    if (inner.empty() || (is_split && !repeats) ||
        std::ranges::any_of(files_in(folders[0]), is_picture))
      break;
    folders = std::move(inner);
  }
  return folders;
}

}  // namespace

bool holds_image(const fs::path& folder) {
  return any_image(folder, [](const fs::path& /*file*/) { return true; });
}

std::vector<fs::path> image_folders_in(const fs::path& folder) {
  std::vector<fs::path> folders = folders_in(folder);
  std::erase_if(folders, [](const fs::path& inner) { return !holds_image(inner); });
  return folders;
}

std::vector<fs::path> images_below(const fs::path& folder) {
  std::vector<fs::path> files;
  any_image(folder, [&](const fs::path& file) {
    if (!is_picture(file)) {
      throw Error(fmt::format("'{}' is neither PNG nor JPEG; convert or remove the {} files",
                              file.string(), file.extension().string()));
    }
    files.push_back(file);
    return false;
  });
  std::ranges::sort(files, {},
                    [](const fs::path& file) { return std::string_view(file.native()); });
  return files;
}

std::map<Split, std::vector<fs::path>> find_classes(const fs::path& root) {
  const std::vector<fs::path> folders = unwrapped_folders_in(root);
  std::map<Split, std::vector<fs::path>> splits;
  std::map<Split, fs::path> split_folders;
  std::vector<fs::path> others;
  for (const fs::path& folder : folders) {
    const std::optional<Split> split = split_of(folder.filename().string());
    if (!split) {
      others.push_back(folder);
      continue;
    }
    // Without folders in it, "train" is a class of vehicles, and "test" has no labels.
    std::vector<fs::path> classes = unwrapped_folders_in(folder);
    if (classes.empty()) continue;
    if (!split_folders.emplace(*split, folder).second) {
      throw Error(fmt::format("'{}' and '{}' are named as the same split; move one away",
                              split_folders[*split].string(), folder.string()));
    }
    splits[*split] = std::move(classes);
  }
  if (splits.size() == 1 && !others.empty()) {
    throw Error(
        fmt::format("'{0}' looks like a split, but '{1}' beside it like a class; give "
                    "'{0}' itself, or rename one of them",
                    split_folders.begin()->second.string(), others.front().string()));
  }
  if (!splits.empty()) return splits;
  if (others.empty()) {
    throw Error(
        fmt::format("the images in '{}' have no classes; sort them into a folder for each, "
                    "as in cats/1.jpg or train/cats/1.jpg",
                    root.string()));
  }
  return {{Split::train, folders}};
}

}  // namespace bnnopt::datasets
