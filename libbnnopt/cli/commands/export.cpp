#include "bnnopt/flow/deploy.hpp"
#include "bnnopt/flow/load.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "command.hpp"
#include "hardware_options.hpp"
#include "hardware_text.hpp"
#include "json.hpp"
#include "shared_options.hpp"

namespace bnnopt::cli {

namespace {

class Export : public Command {
 public:
  Syntax syntax() override {
    return {
        {"export", "Write a model's accelerator project",
         "lenet5.bnn --to hls --data fashion-mnist --out accelerator"},
        {{"Input and output",
          {model_argument(model_),
           required(option("to", "KIND", options_.emitter, "The kind of project: hls")),
           option("data", "DATA", data_, "Training data, to fit the fixed-point ranges"),
           required(option("out", "DIR", out_, "A new folder, or an earlier export"))}},
         budget_.group(),
         exit_policy_options(exit_threshold_, exit_rule_),
         fixed_point_options(options_.quantize),
         {"Choosing widths",
          {flag("explore-bits", explores_, "Narrow each layer as far as the margins allow"),
           exploring(option("accuracy-margin", "X", widths_.margins.accuracy,
                            "Most loss against float; 0.001 is 0.1 points")),
           exploring(option("ece-margin", "X", widths_.margins.ece, "Most rise of ECE")),
           exploring(option("ape-margin", "X", widths_.margins.ape, "Most change of aPE, in nats")),
           exploring(option("bit-trials", "N", widths_.trials, "Most sets of widths to score")),
           option("validation-images", "N", widths_.validation_images,
                  "As in training; 0 for a tenth, up to 5000")}},
         {"Running",
          {samples_option(samples_), seed_option(options_.seed), threads_option(widths_.threads),
           choice<VendorFlow>(
               "vendor", vendor_,
               "How far to run Vitis and Vivado [as installed, short of routing]")}}}};
  }

  ExitCode run(Context& context) override {
    options_.plan = budget_.plan(samples_);
    options_.vendor = vendor_;
    widths_.seed = options_.seed;
    if (explores_.value_or(has_exploring_option_)) options_.widths = widths_;
    Model model = with_exit_policy(load_model(model_), exit_threshold_, exit_rule_);
    const Data data = data_.empty() ? Data() : load_data(context.registry(), data_);
    if (!data_.empty() && data.train.empty()) {
      throw Error("'" + data_ +
                  "' has only test images, which must not shape a design; give data that has a "
                  "training split, or none");
    }
    const ExportSummary summary = export_project(context.registry(), std::move(model), data.train,
                                                 out_, options_, context.progress());
    context.print(context.json() ? export_json(summary, out_) : export_text(summary, out_));
    return ExitCode::success;
  }

 private:
  // Giving such an option implies --explore-bits.
  Option exploring(Option option) { return noting(std::move(option), has_exploring_option_); }

  std::filesystem::path model_;
  std::string data_;
  std::filesystem::path out_;
  std::optional<double> exit_threshold_;
  std::optional<ExitRule> exit_rule_;
  ExportOptions options_;
  BudgetOptions budget_;
  int samples_ = default_samples;
  std::optional<bool> explores_;
  bool has_exploring_option_ = false;
  WidthOptions widths_;
  std::optional<VendorFlow> vendor_;
};

}  // namespace

std::unique_ptr<Command> make_export() { return std::make_unique<Export>(); }

}  // namespace bnnopt::cli
