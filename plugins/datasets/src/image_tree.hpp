#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "naming.hpp"

namespace bnnopt::datasets {

/// The folders in `folder` that hold an image at any depth, of a kind that we read or not.
[[nodiscard]] std::vector<std::filesystem::path> image_folders_in(
    const std::filesystem::path& folder);

/// The images below `folder`, sorted. Throws `Error` if one is of a kind that we do not read.
[[nodiscard]] std::vector<std::filesystem::path> images_below(const std::filesystem::path& folder);

[[nodiscard]] bool holds_image(const std::filesystem::path& folder);

/// Each split's folders of classes. Data without splits is all `train`. Throws `Error` if the
/// images are not sorted into classes.
[[nodiscard]] std::map<Split, std::vector<std::filesystem::path>> find_classes(
    const std::filesystem::path& root);

}  // namespace bnnopt::datasets
