#include "bnnopt/flow/explore.hpp"
#include "bnnopt/flow/inputs.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "command.hpp"
#include "json.hpp"
#include "search_options.hpp"
#include "search_text.hpp"
#include "shared_options.hpp"

namespace bnnopt::cli {

namespace {

class Select : public Command {
 public:
  Syntax syntax() override {
    return {{"select", "Choose from a study under other weights or limits",
             "study --max-cost 2e5 --data fashion-mnist"},
            {{"Input",
              {positional(option("study", "DIR", folder_, "The folder of a search")),
               option("data", "DATA", data_, "The study's data, to score the test split"),
               label_column_option(reading_.label_column),
               option("validation", "DATA", reading_.validation, "As the search was given")}},
             {"Goal (what is left out stays the study's)",
              with_weights_and_limits(
                  {choice<Strategy>("strategy", strategy_,
                                    "In place of the study's strategy, weights and limits")},
                  changes_)},
             {"Backend", {threads_option(scoring_.execution.threads)}}}};
  }

  ExitCode run(Context& context) override {
    ExploreSummary summary = read_study(folder_, changed(read_study(folder_).goal));
    if (!data_.empty()) {
      const Model baseline = load_model(baseline_model(folder_));
      const Data data = load_inputs(context.registry(), baseline, data_, reading_).data;
      add_test_scores(context.registry(), summary, test_set(data), scoring_, context.progress());
    }
    context.print(context.json() ? search_json(summary)
                                 : study_text(summary, summary.best ? summary.best->model : ""));
    return ExitCode::success;
  }

 private:
  [[nodiscard]] Goal changed(Goal goal) const {
    if (strategy_)
      goal = {.strategy = *strategy_, .cost = goal.cost, .default_cap = goal.default_cap};
    if (changes_.weights) goal.weights = changes_.weights;
    for (const auto limit :
         {&Limits::min_accuracy, &Limits::max_cost, &Limits::max_ece, &Limits::min_ape}) {
      if (changes_.limits.*limit) goal.limits.*limit = changes_.limits.*limit;
    }
    return goal;
  }

  std::filesystem::path folder_;
  std::string data_;
  InputsOptions reading_;
  std::optional<Strategy> strategy_;
  Goal changes_;
  EvaluateOptions scoring_;
};

}  // namespace

std::unique_ptr<Command> make_select() { return std::make_unique<Select>(); }

}  // namespace bnnopt::cli
