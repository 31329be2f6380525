#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bnnopt/plugin/model_format.hpp"
#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

/// What a model from another tool expects of its images. A file does not say.
struct InputOptions {
  /// The two values that raw 0 and 255 become. If empty, they stay, unless `mean` and `deviation`
  /// are given and at most 1 in size: it is then 0 to 1, as in torchvision.
  std::vector<double> range;
  /// Then subtracted, and divided by. One for all channels or one for each.
  std::vector<double> mean;
  std::vector<double> deviation;
  /// The classes of its outputs, in their order. By default the data's.
  std::vector<std::string> class_names;
  /// Any model may be given this.
  std::optional<Resize> resize;

  [[nodiscard]] bool states_values() const {
    return !range.empty() || !mean.empty() || !deviation.empty();
  }
};

/// `model`, which now first does to raw values what `input` states, and then what it did before.
[[nodiscard]] Model with_input(Model model, const InputOptions& input);

struct ModelFile {
  Model model;
  /// Only of another tool's file.
  std::optional<DeclaredInput> declared;
};

/// Reads a .bnn file, or one whose extension a format in `registry` has, and applies `input`.
/// Throws `Error` if that states values or classes for a .bnn file, which holds its own.
[[nodiscard]] ModelFile open_model(const Registry& registry, const std::filesystem::path& path,
                                   const InputOptions& input = {});

/// Writes `model` in the registry's `format`, to `out` if that has the format's extension, or else
/// to "model" with that extension in the folder `out`. It replaces no other file. Returns the path.
std::filesystem::path export_model(const Registry& registry, const Model& model,
                                   const std::string& format, const std::filesystem::path& out,
                                   const FormatOptions& options = {});

}  // namespace bnnopt
