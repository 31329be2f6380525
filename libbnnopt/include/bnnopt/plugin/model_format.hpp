#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "bnnopt/analysis/split.hpp"
#include "bnnopt/ir/model.hpp"

namespace bnnopt {

/// The tensor that a foreign file declares as its input, without the batch.
struct DeclaredInput {
  std::vector<int> dims;
  /// Whether it holds the network's input channel by channel, and not pixel by pixel.
  bool channels_first = false;

  bool operator==(const DeclaredInput&) const = default;
};

struct ImportedModel {
  /// Trained and `imported`, and ending in logits. Its preprocessing is what the file itself does
  /// to the declared tensor, if anything.
  Model model;
  DeclaredInput input;
};

struct FormatOptions {
  int samples = default_samples;
  /// Leaves dropout out.
  bool deterministic = false;
};

/// Reads and writes another tool's model files. Any thread may call it.
class ModelFormat {
 public:
  virtual ~ModelFormat() = default;

  /// In lower case, such as ".onnx".
  [[nodiscard]] virtual std::string extension() const = 0;
  /// Throws an `Error` that names the file, and the node that it cannot honour.
  [[nodiscard]] virtual ImportedModel read(const std::filesystem::path& path) const = 0;
  /// The bytes of a file that takes raw values, and gives the model's predictions and their
  /// entropy.
  [[nodiscard]] virtual std::string write(const Model& model,
                                          const FormatOptions& options) const = 0;
};

}  // namespace bnnopt
