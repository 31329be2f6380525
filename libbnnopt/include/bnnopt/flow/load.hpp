#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bnnopt/data/images.hpp"
#include "bnnopt/data/reader.hpp"
#include "bnnopt/flow/model_files.hpp"
#include "bnnopt/ir/model.hpp"
#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

/// The folders that hold standard data sets, each in a subfolder of its name. The first is the
/// user's: $BNNOPT_DATA, or else ~/.local/share/bnnopt. Debian's /usr/share/datasets follows.
[[nodiscard]] std::vector<std::filesystem::path> data_folders();

/// Reads the data set at the path `source` or, if there is no such path, the standard set of that
/// name. The first reader that accepts the path reads it. 8-bit images that were saved divided by
/// 255 are 0 to 255 again.
[[nodiscard]] Data load_data(const Registry& registry, const std::string& source,
                             const ReadOptions& options = {});

/// Downloads what the standard set `name` lacks in the user's data folder, checks all of it, and
/// returns its folder.
std::filesystem::path fetch_data(const Registry& registry, const std::string& name,
                                 const FetchOptions& options = {},
                                 const ProgressCallback& progress = {});

[[nodiscard]] bool is_built_in(const std::string& network);

/// The built-in network called `source`, or else the model in that .bnn file. A built-in network
/// takes its input shape, its classes and its features' names from `data`, unless that is empty.
[[nodiscard]] Model load_network(const std::string& source, const Data& data = {});

/// The built-in network called `source` in its usual shape, or else `open_model`.
[[nodiscard]] ModelFile open_network(const Registry& registry, const std::string& source,
                                     const InputOptions& input = {});

/// The images in a .npy file, preprocessed for `model`. They hold raw values or, for a model of
/// 8-bit images, floats from 0 to 1. The shape is [images, height, width, channels]. Channels may
/// also come first. If there is one, it may be left out, and each image may be flattened.
/// With `declared`, the file holds that tensor, for any number of images.
[[nodiscard]] Images load_images(const std::filesystem::path& path, const Model& model,
                                 const std::optional<DeclaredInput>& declared = {});

/// Image files, in the shape of `model` and preprocessed for it.
[[nodiscard]] Images load_image_files(const Registry& registry,
                                      std::span<const std::filesystem::path> files,
                                      const Model& model);

}  // namespace bnnopt
