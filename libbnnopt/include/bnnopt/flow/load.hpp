#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "bnnopt/data/images.hpp"
#include "bnnopt/data/reader.hpp"
#include "bnnopt/ir/model.hpp"
#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

/// The folders that hold standard data sets, each in a subfolder of its name. The first is the
/// user's: $BNNOPT_DATA, or else ~/.local/share/bnnopt. Debian's /usr/share/datasets follows.
[[nodiscard]] std::vector<std::filesystem::path> data_folders();

/// Reads the data set at the path `source` or, if there is no such path, the standard set of that
/// name. The first reader that accepts the path reads it.
[[nodiscard]] Data load_data(const Registry& registry, const std::string& source,
                             const ReadOptions& options = {});

/// Only its test split, which is quicker. Throws `Error` if it has none.
[[nodiscard]] Dataset load_test_split(const Registry& registry, const std::string& source);

/// The built-in network called `source`, or else the model in that file. A built-in network takes
/// its input shape and its classes from `data`, unless that has no images.
[[nodiscard]] Model load_network(const std::string& source, const Data& data = {});

/// The images in a .npy file, preprocessed for `model`. They hold raw values or, for a model of
/// 8-bit images, floats from 0 to 1. The shape is [images, height, width, channels]. Channels may
/// also come first. If there is one, it may be left out, and each image may be flattened.
[[nodiscard]] Images load_images(const std::filesystem::path& path, const Model& model);

}  // namespace bnnopt
