#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>

#include "bnnopt/flow/train.hpp"
#include "option.hpp"

// The options that several commands have, so that each is spelled and explained in one way.
namespace bnnopt::cli {

[[nodiscard]] Option network_argument(std::string& network);
[[nodiscard]] Option model_argument(std::filesystem::path& model);
[[nodiscard]] Option data_option(std::string& data);
[[nodiscard]] Option label_column_option(std::string& column);
[[nodiscard]] Option ood_option(std::string& data);
[[nodiscard]] Option samples_option(int& samples);
[[nodiscard]] Option ece_bins_option(int& bins);
[[nodiscard]] Option seed_option(Seed& seed);
[[nodiscard]] Option threads_option(int& threads);

[[nodiscard]] OptionGroup design_options(Design& design);
/// Only those that a search leaves as they are.
[[nodiscard]] OptionGroup unsearched_design_options(Design& design);
/// For a model that is run as it is.
[[nodiscard]] OptionGroup exit_policy_options(std::optional<double>& threshold,
                                              std::optional<ExitRule>& rule);
[[nodiscard]] OptionGroup validation_options(TrainOptions& options, int& validation_images);
[[nodiscard]] OptionGroup recipe_options(Recipe& recipe);
/// `trainer` is null for a command that does not train.
[[nodiscard]] OptionGroup backend_options(Execution& execution, std::string& evaluator,
                                          std::string* trainer = nullptr);

/// Throws `Error` unless --out can be written, and would replace nothing but an earlier output: a
/// file with this `extension` that is none of the `inputs`.
void require_output(const std::filesystem::path& out, const std::filesystem::path& extension,
                    std::initializer_list<std::filesystem::path> inputs);

}  // namespace bnnopt::cli
