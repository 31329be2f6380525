#include <fmt/format.h>

#include <map>

#include "bnnopt/flow/deploy.hpp"
#include "command.hpp"
#include "hardware_options.hpp"
#include "hardware_text.hpp"
#include "input_options.hpp"
#include "json.hpp"
#include "shared_options.hpp"

namespace bnnopt::cli {

namespace {

class Export : public Command {
 public:
  Syntax syntax() override {
    return {
        {"export", "Write a model's accelerator project, or the model as ONNX",
         "lenet5.bnn --to hls --data fashion-mnist --out accelerator"},
        {{"Input and output",
          {model_argument(model_),
           required(option("to", "KIND", options_.emitter, "hls, verilog or onnx")),
           option("data", "DATA", data_, "Training data, to fit the fixed-point ranges"),
           required(option("out", "DIR", out_, "A new folder, or an earlier export"))}},
         {"ONNX", {flag("deterministic", deterministic_, "Leave dropout out")}},
         inputs_.group(),
         for_hardware(budget_.group()),
         exit_policy_options(exit_threshold_, exit_rule_),
         for_hardware(fixed_point_options(options_.quantize)),
         for_hardware(
             {"Choosing widths",
              {flag("explore-bits", explores_, "Narrow each layer as far as the margins allow"),
               exploring(option("accuracy-margin", "X", widths_.margins.accuracy,
                                "Most loss against float; 0.001 is 0.1 points")),
               exploring(option("ece-margin", "X", widths_.margins.ece, "Most rise of ECE")),
               exploring(
                   option("ape-margin", "X", widths_.margins.ape, "Most change of aPE, in nats")),
               exploring(option("bit-trials", "N", widths_.trials, "Most sets of widths to score")),
               option("validation-images", "N", widths_.validation_images,
                      "As in training; 0 for a tenth, up to 5000")}}),
         {"Running",
          {samples_option(samples_), seed_option(options_.seed), threads_option(widths_.threads),
           for_hardware(choice<VendorFlow>(
               "vendor", vendor_,
               "How far to run Vitis and Vivado [as installed, short of routing]"))}}}};
  }

  ExitCode run(Context& context) override {
    const bool writes_model = is_model_format(context.registry());
    require_options_for(writes_model);
    options_.plan = budget_.plan(samples_);
    options_.vendor = vendor_;
    widths_.seed = options_.seed;
    const bool explores = explores_.value_or(has_exploring_option_);
    if (explores) inputs_.set_purpose(Purpose::tuning);
    auto [loaded, data, notes] = load(context, writes_model);
    Model model = with_exit_policy(std::move(loaded), exit_threshold_, exit_rule_);
    if (writes_model) {
      const auto file = export_model(context.registry(), model, options_.emitter, out_,
                                     {samples_, deterministic_});
      context.print(context.json() ? model_export_json(file) : "Wrote " + file.string() + ".\n");
      return ExitCode::success;
    }
    if (!data_.empty() && data.train.empty()) {
      throw Error("'" + data_ +
                  "' has only test images, which must not shape a design; give data that has a "
                  "training split, or none");
    }
    if (explores) {
      widths_.validation = data.validation;
      options_.widths = widths_;
    }
    const ExportSummary summary = export_project(context.registry(), std::move(model), data.train,
                                                 out_, options_, context.progress());
    context.print(context.json() ? export_json(summary, out_) : export_text(summary, out_));
    return ExitCode::success;
  }

 private:
  [[nodiscard]] bool is_model_format(const Registry& registry) const {
    std::vector<std::string_view> names;
    for (const auto& [name, unused] : registry.emitters.entries()) names.emplace_back(name);
    for (const auto& [name, unused] : registry.formats.entries()) names.emplace_back(name);
    return find_name("kind of export", options_.emitter, names) >=
           registry.emitters.entries().size();
  }

  void require_options_for(bool writes_model) const {
    if (deterministic_ && !writes_model)
      throw Error("--deterministic is for --to onnx; in hardware, set the dropout register");
    for (const auto& [label, is_given] : hardware_options_) {
      if (is_given && writes_model) {
        throw Error(fmt::format(
            "{} is for an accelerator, but --to {} writes the float model; leave it out", label,
            options_.emitter));
      }
    }
  }

  Inputs load(Context& context, bool writes_model) const {
    if (!data_.empty()) return inputs_.load(context, model_, data_, widths_.threads);
    ModelFile file = open_model(context.registry(), model_, inputs_.input());
    // In hardware the range of the input decides the types.
    if (!writes_model) inputs_.require_stated(file);
    return {std::move(file.model)};
  }

  // Giving such an option implies --explore-bits.
  Option exploring(Option option) { return noting(std::move(option), has_exploring_option_); }

  Option for_hardware(const Option& option) {
    return noting(option, hardware_options_[option.label()]);
  }
  OptionGroup for_hardware(OptionGroup group) {
    for (Option& option : group.options) option = for_hardware(option);
    return group;
  }

  std::filesystem::path model_;
  std::string data_;
  std::filesystem::path out_;
  std::optional<double> exit_threshold_;
  std::optional<ExitRule> exit_rule_;
  InputArguments inputs_{Purpose::scoring};
  bool deterministic_ = false;
  ExportOptions options_;
  BudgetOptions budget_;
  int samples_ = default_samples;
  std::optional<bool> explores_;
  bool has_exploring_option_ = false;
  WidthOptions widths_;
  std::optional<VendorFlow> vendor_;
  // Whether each was given.
  std::map<std::string, bool> hardware_options_;
};

}  // namespace

std::unique_ptr<Command> make_export() { return std::make_unique<Export>(); }

}  // namespace bnnopt::cli
