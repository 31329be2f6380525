#pragma once

#include <string>

#include "bnnopt/flow/inputs.hpp"
#include "command.hpp"

namespace bnnopt::cli {

/// What a command that reads a model and data is told about them.
class InputArguments {
 public:
  explicit InputArguments(Purpose purpose) : options_{.purpose = purpose} {}

  [[nodiscard]] OptionGroup group();
  /// The same, with the options that only training has.
  [[nodiscard]] OptionGroup training_group();

  void set_purpose(Purpose purpose) { options_.purpose = purpose; }
  [[nodiscard]] const InputOptions& input() const { return options_.input; }
  [[nodiscard]] const std::string& label_column() const { return options_.label_column; }
  /// Shows what had to be assumed.
  [[nodiscard]] Inputs load(Context& context, const std::string& network, const std::string& data,
                            int threads) const;
  /// Without labelled data, an ONNX file's input cannot be found out.
  void require_stated(const ModelFile& file) const;

 private:
  InputsOptions options_;
};

}  // namespace bnnopt::cli
