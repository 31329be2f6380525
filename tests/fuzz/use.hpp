#pragma once

#include "bnnopt/data/reader.hpp"
#include "harness.hpp"

// What several harnesses do with their parsers' results.
namespace bnnopt::fuzz {

/// A few dozen weights, in every op, with two exits and every note that a file can hold.
[[nodiscard]] Model small_model();

/// Saves `model` in `folder` and loads it again, counts its cost, and runs it if it is small.
void use_model(const Model& model, const fs::path& folder);

/// From two choices: "00" gives the defaults.
[[nodiscard]] ReadOptions read_options(Input& input);

/// Reads each one.
void use_images(const Dataset& images);

/// Loads the data at `path`, and reads all of its images.
void use_data(const fs::path& path, const ReadOptions& options);

}  // namespace bnnopt::fuzz
