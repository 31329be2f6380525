#include "bnnopt/flow/explore.hpp"
#include "bnnopt/flow/report.hpp"
#include "command.hpp"
#include "crash.hpp"
#include "hardware_options.hpp"
#include "input_options.hpp"
#include "json.hpp"
#include "search_options.hpp"
#include "search_text.hpp"
#include "shared_options.hpp"
#include "text.hpp"

namespace bnnopt::cli {

namespace {

// The report's export commands must work from any folder.
std::string from_anywhere(const std::string& source) {
  return std::filesystem::exists(source) ? std::filesystem::absolute(source).string() : source;
}

class Search : public Command {
 public:
  Syntax syntax() override {
    TrainOptions& training = options_.training;
    return {{"search", "Search for the best designs, or resume a study",
             "lenet5 --data fashion-mnist --strategy s6 --minutes 5 --out study"},
            {{"Input and output",
              {network_argument(network_), required(data_option(data_)), ood_option(ood_),
               required(option("out", "DIR", out_, "A new folder, or a study to resume"))}},
             inputs_.training_group(),
             method_options(options_),
             worker_options(options_, names_executor_),
             goal_options(options_.goal),
             space_options(options_.space),
             accelerator_options(),
             unsearched_design_options(training.design),
             recipe_options(training.recipe),
             validation_options(training, validation_images_),
             backend_options(training.execution, training.evaluator, &training.trainer)}};
  }

  ExitCode run(Context& context) override {
    options_.folder = out_;
    options_.on_result = [&](const DesignResult& result) {
      context.note(result_line(result, options_.goal.cost));
    };
    const auto [network, data, notes] =
        inputs_.load(context, network_, data_, options_.training.execution.threads);
    options_.labels = {{"network", network_}, {"data", from_anywhere(data_)}};
    if (!inputs_.label_column().empty()) options_.labels["label-column"] = inputs_.label_column();
    options_.plan = budget_.plan(options_.training.samples);
    if (options_.goal.cost == CostMetric::latency) {
      options_.labels["device"] = from_anywhere(budget_.device());
    } else if (has_accelerator_option_) {
      throw Error("a device or a budget counts only with --cost latency; add that");
    }
    Splits splits = make_splits(data, validation_images_);
    if (!ood_.empty())
      splits.test.out_of_distribution = load_unfamiliar(context.registry(), ood_, network);
    // Threads are quickest, and processes find the trial that is to blame.
    if (!names_executor_) {
      restart_on_crash("\nThe search crashed. It resumes with a process for each trial.\n",
                       {"--executor", "processes"});
    }
    const ExploreSummary summary =
        explore(context.registry(), network, splits, options_, context.resumable_progress());
    context.print(context.json() ? search_json(summary) : study_text(summary, out_ / "best.bnn"));
    if (context.registry().reporters.entries().empty()) return ExitCode::success;
    const auto files = write_report(context.registry(), out_, summary);
    if (!context.json()) context.print(report_note(files));
    return ExitCode::success;
  }

 private:
  OptionGroup accelerator_options() {
    OptionGroup group = budget_.group();
    group.title = "The accelerator, for --cost latency";
    // The cost cap is the limit on latency, and the clock changes no cycle.
    std::erase_if(group.options, [](const Option& option) {
      return option.name == "max-latency" || option.name == "clock-ns";
    });
    for (Option& option : group.options) option = noting(option, has_accelerator_option_);
    return group;
  }

  std::string network_;
  std::string data_;
  std::string ood_;
  InputArguments inputs_{Purpose::training};
  BudgetOptions budget_;
  bool names_executor_ = false;
  bool has_accelerator_option_ = false;
  std::filesystem::path out_;
  int validation_images_ = 0;
  ExploreOptions options_ = explore_options(Preset::standard);
};

}  // namespace

std::unique_ptr<Command> make_search() { return std::make_unique<Search>(); }

}  // namespace bnnopt::cli
