#include <fmt/format.h>

#include "bnnopt/flow/deploy.hpp"
#include "bnnopt/flow/load.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "command.hpp"
#include "json.hpp"
#include "shared_options.hpp"
#include "text.hpp"

namespace bnnopt::cli {

namespace {

Row with_resources(Row row, const Resources& resources) {
  for (const std::int64_t count : {resources.dsp, resources.lut, resources.ff, resources.bram18}) {
    row.push_back(grouped(count));
  }
  return row;
}

std::string text_of(const ExportSummary& summary, const std::filesystem::path& out) {
  const auto& [plan, estimate] = summary;
  std::vector<Row> rows{{"stage", "copies", "busy cycles", "DSP", "LUT", "FF", "BRAM18"}};
  for (const StageEstimate& stage : estimate.stages) {
    rows.push_back(with_resources({stage.name, grouped(stage.copies), grouped(stage.busy_cycles)},
                                  stage.resources));
  }
  rows.emplace_back();
  rows.push_back(with_resources({"total", "", ""}, estimate.resources));
  rows.push_back(with_resources({plan.device.name + " has", "", ""}, plan.device.resources));

  const double microseconds =
      static_cast<double>(estimate.latency_cycles) * plan.device.clock_ns / 1000;
  return fmt::format(
      "Estimated by bnnopt, not by a vendor tool:\n{}\n"
      "Estimated latency: {} cycles, or {:.1f} us at {:.1f} MHz, for {} on {}.\nWrote {}.\n",
      titled_table("<>>>>>>", rows), grouped(estimate.latency_cycles), microseconds,
      1000 / plan.device.clock_ns, counted(plan.samples, "sample"), counted(plan.engines, "engine"),
      out.string());
}

class Export : public Command {
 public:
  Syntax syntax() override {
    PlanOptions& plan = options_.plan;
    return {
        {"export", "Write a model's accelerator project",
         "lenet5.bnn --to hls --data fashion-mnist --out accelerator"},
        {{"Input and output",
          {model_argument(model_),
           required(option("to", "KIND", options_.emitter, "The kind of project: hls")),
           option("data", "DATA", data_, "Training data, to fit the fixed-point ranges"),
           required(option("out", "DIR", out_, "A new folder, or an earlier export"))}},
         {"Hardware",
          {option("max-dsp", "N", plan.max_dsp, "DSP budget [half of the device]"),
           option("max-lut", "N", plan.max_lut, "LUT budget [half of the device]"),
           option("max-bram18", "N", plan.max_bram18, "Block RAM budget [half of the device]"),
           option("engines", "K", plan.engines, "Samples that run side by side [the fastest]"),
           samples_option(plan.samples),
           option("weight-bits", "N", options_.quantize.weight_bits, "Width of the weights"),
           option("activation-bits", "N", options_.quantize.activation_bits,
                  "Width of the values between layers"),
           seed_option(options_.seed),
           option("threads", "N", threads_, "Most threads to use; an export needs only one")}}}};
  }

  ExitCode run(Context& context) override {
    Model model = load_model(model_);
    const Data data = data_.empty() ? Data() : load_data(context.registry(), data_);
    const ExportSummary summary = export_project(context.registry(), std::move(model),
                                                 data.train.empty() ? data.test : data.train, out_,
                                                 options_, context.progress());
    context.print(context.json() ? export_json(summary, out_) : text_of(summary, out_));
    return ExitCode::success;
  }

 private:
  std::filesystem::path model_;
  std::string data_;
  std::filesystem::path out_;
  ExportOptions options_;
  // So that one config file can serve all commands.
  int threads_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_export() { return std::make_unique<Export>(); }

}  // namespace bnnopt::cli
