#include "bnnopt/flow/deploy.hpp"
#include "bnnopt/flow/inputs.hpp"
#include "command.hpp"
#include "hardware_text.hpp"
#include "json.hpp"
#include "shared_options.hpp"

namespace bnnopt::cli {

namespace {

class Verify : public Command {
 public:
  Syntax syntax() override {
    return {
        {"verify", "Simulate an exported project and compare it with the emulator",
         "accelerator --data fashion-mnist --images 200"},
        {{"Input",
          {positional(option("project", "DIR", folder_, "What 'bnnopt export' wrote")),
           required(data_option(data_)), label_column_option(label_column_),
           option("images", "N", options_.images, "Test images to simulate"),
           flag("compare-float", compares_, "Also score float and fixed point on all test images"),
           flag("map", options_.map, "Also map a Verilog project to cells with Yosys")}},
         {"Simulation",
          {option("samples", "S", options_.samples, "Samples per image [as exported]"),
           option("dropout", "P", options_.dropout, "Rate to set at run time [the model's]"),
           option("exit-threshold", "X", options_.exit_threshold,
                  "Threshold to set at run time [as exported]"),
           option("timeout", "SECONDS", options_.timeout_seconds,
                  "Longest wait for a tool or for an image"),
           seed_option(options_.seed), threads_option(options_.threads)}}}};
  }

  ExitCode run(Context& context) override {
    const Project project = load_project(folder_);
    const Inputs inputs = load_inputs(
        context.registry(), project.model, data_,
        {.purpose = Purpose::scoring, .label_column = label_column_, .needs_train = compares_});
    for (const std::string& note : inputs.notes) context.note(note);
    const EvaluationSet set = test_set(inputs.data);
    const VerifySummary summary =
        verify_project(context.registry(), folder_, set.labelled, options_, context.progress());
    const auto comparison =
        compares_ ? std::optional(compare(context, project, set)) : std::nullopt;
    context.print(context.json() ? verify_json(summary, comparison)
                                 : verify_text(summary, comparison));
    return summary.mismatches == 0 ? ExitCode::success : ExitCode::failure;
  }

 private:
  Comparison compare(Context& context, const Project& project, const EvaluationSet& set) const {
    const FloatBaseline baseline(context.registry(), project.model, set, options_.run_of(project),
                                 {}, context.progress());
    return baseline.compare(project.network, context.progress());
  }

  std::filesystem::path folder_;
  std::string data_;
  std::string label_column_;
  VerifyOptions options_;
  bool compares_ = false;
};

}  // namespace

std::unique_ptr<Command> make_verify() { return std::make_unique<Verify>(); }

}  // namespace bnnopt::cli
