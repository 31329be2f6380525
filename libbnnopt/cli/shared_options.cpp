#include "shared_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/files.hpp"
#include "bnnopt/networks/networks.hpp"
#include "bnnopt/passes/bayesianize.hpp"

namespace bnnopt::cli {

namespace fs = std::filesystem;

Option network_argument(std::string& network) {
  return positional(
      option("network", "NET", network,
             fmt::format("{}, or a .bnn or .onnx file", fmt::join(network_names(), ", "))));
}

Option model_argument(fs::path& model) {
  return positional(option("model", "MODEL", model, "A .bnn or .onnx file"));
}

Option data_option(std::string& data) {
  return option("data", "DATA", data, "A data set's path, or a standard name such as mnist");
}

Option label_column_option(std::string& column) {
  return option("label-column", "NAME", column, "Of a CSV file [found by its name]");
}

Option ood_option(std::string& data) {
  return option("ood", "DATA", data, "Data of another kind, for AUROC and FPR95");
}

Option samples_option(int& samples) {
  return option("samples", "S", samples, "Monte Carlo samples per image");
}

Option ece_bins_option(int& bins) {
  return option("ece-bins", "N", bins, "Equal bins of the top-label calibration error");
}

Option seed_option(Seed& seed) { return option("seed", "N", seed, "For all that is random"); }

Option threads_option(int& threads) {
  return option("threads", "N", threads, "Threads to use; 0 for all cores");
}

OptionGroup design_options(Design& design) {
  const BayesianizeOptions usual;
  OptionGroup group = unsearched_design_options(design);
  group.options.insert(
      group.options.begin(),
      {option("scale", "X", design.scale, "Share of each layer's width to keep"),
       option("prune", "X", design.prune, "Share of the network to prune"),
       option("dropout", "P", design.dropout,
              fmt::format("Dropout rate [the network's, or {}]", usual.dropout_rate)),
       option("bayes-layers", "B", design.bayes_layers,
              fmt::format("Dropout sites, from the output back [the network's, or {}]",
                          usual.bayes_layers))});
  return group;
}

OptionGroup unsearched_design_options(Design& design) {
  return {
      "Design",
      {choice<Pruning>("pruning", design.pruning, "What pruning removes"),
       choice<MaskUnit>("mask-unit", design.mask_unit,
                        fmt::format("What dropout drops in a feature map [the network's, or {}]",
                                    name_of(BayesianizeOptions().mask_unit))),
       option("depth", "X", design.depth, "Share of the repeated blocks to keep"),
       option("exits", "N", design.exits, "Number of exits, with the last [the network's]"),
       option("exit-after", "LAYER", design.exit_after, "Put an early exit here; may be repeated"),
       option("exit-width", "X", design.exit_width, "Of new exits, as a share of the backbone's"),
       option("exit-threshold", "X", design.exit_threshold,
              "Confidence above which an image leaves; 1 for never [chosen on validation images]"),
       choice<ExitRule>("exit-rule", design.exit_rule,
                        "Whose confidence: the exits' so far, or one's [chosen likewise]")}};
}

OptionGroup exit_policy_options(std::optional<double>& threshold, std::optional<ExitRule>& rule) {
  return {"Early exits",
          {option("exit-threshold", "X", threshold,
                  "Confidence above which an image leaves; 1 for never [the model's]"),
           choice<ExitRule>("exit-rule", rule,
                            "Whose confidence: the exits' so far, or one's [the model's]")}};
}

OptionGroup validation_options(TrainOptions& options, int& validation_images) {
  return {"Validation",
          {option("validation-images", "N", validation_images,
                  "Training images to hold out; 0 for a tenth, up to 5000"),
           flag("calibrate", options.calibrate, "Fit a temperature on the held-out images"),
           option("exit-margin", "X", options.exit_margin,
                  "Accuracy that a chosen exit threshold may lose; 0.001 is 0.1 points"),
           samples_option(options.samples), ece_bins_option(options.ece_bins),
           seed_option(options.seed)}};
}

OptionGroup recipe_options(Recipe& recipe) {
  return {"Training",
          {option("epochs", "E", recipe.epochs,
                  fmt::format("Passes over the training images [{}, more on a small set]",
                              default_epochs)),
           option("batch-size", "N", recipe.batch_size, "Images per step"),
           choice<UpdateMethod>("optimizer", recipe.optimizer, "How gradients change the weights"),
           choice<Schedule>("schedule", recipe.schedule, "How the learning rate changes"),
           option("learning-rate", "X", recipe.learning_rate, "At its peak [by the optimizer]"),
           option("weight-decay", "X", recipe.weight_decay, "Weight decay [by the optimizer]"),
           option("momentum", "X", recipe.momentum, "SGD's momentum, or AdamW's beta1"),
           option("shift", "PIXELS", recipe.shift, "Move images by up to this [by the data]"),
           flag("flip", recipe.flip, "Mirror half of the images; --no-flip not to [by the data]")}};
}

OptionGroup backend_options(Execution& execution, std::string& evaluator, std::string* trainer) {
  OptionGroup group{
      "Backend",
      {threads_option(execution.threads),
       choice<Precision>("precision", execution.precision,
                         trainer ? "Of training; auto is bf16 if the CPU has it" : "auto is f32"),
       option("evaluator", "NAME", evaluator, "An evaluator that a plugin offers [the first]")}};
  if (trainer != nullptr) {
    group.options.push_back(
        option("trainer", "NAME", *trainer, "A trainer that a plugin offers [the first]"));
  }
  return group;
}

void require_output(const fs::path& out, const fs::path& extension,
                    std::initializer_list<fs::path> inputs) {
  require_writable(out);
  std::error_code ignored;
  for (const fs::path& input : inputs) {
    if (fs::equivalent(out, input, ignored)) {
      throw Error(fmt::format("--out '{}' is also an input; choose another path", out.string()));
    }
  }
  if (out.extension() == extension) return;
  if (out.has_extension()) {
    throw Error(fmt::format("--out '{}' would hold a {} file; give it that extension", out.string(),
                            extension.string()));
  }
  if (fs::file_size(out, ignored) != 0 && !ignored) {
    throw Error(fmt::format("--out '{}' exists and is not a {} file; choose another path",
                            out.string(), extension.string()));
  }
}

}  // namespace bnnopt::cli
