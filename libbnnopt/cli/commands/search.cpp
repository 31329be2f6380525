#include "bnnopt/flow/explore.hpp"
#include "bnnopt/flow/load.hpp"
#include "bnnopt/flow/report.hpp"
#include "command.hpp"
#include "json.hpp"
#include "search_options.hpp"
#include "search_text.hpp"
#include "shared_options.hpp"
#include "text.hpp"

namespace bnnopt::cli {

namespace {

class Search : public Command {
 public:
  Syntax syntax() override {
    TrainOptions& training = options_.training;
    return {{"search", "Search for the best designs, or resume a study",
             "lenet5 --data fashion-mnist --strategy s6 --minutes 5 --out study"},
            {{"Input and output",
              {network_argument(network_), required(data_option(data_)),
               required(option("out", "DIR", out_, "A new folder, or a study to resume"))}},
             method_options(options_),
             goal_options(options_.goal),
             space_options(options_.space),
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
    const Data data = load_data(context.registry(), data_);
    // The report's export commands must work from any folder.
    const bool is_path = std::filesystem::exists(data_);
    options_.labels = {{"network", network_},
                       {"data", is_path ? std::filesystem::absolute(data_).string() : data_}};
    const ExploreSummary summary =
        explore(context.registry(), load_network(network_, data),
                make_splits(data, validation_images_), options_, context.progress());
    context.print(context.json() ? search_json(summary) : study_text(summary, out_ / "best.bnn"));
    const auto files = write_report(context.registry(), out_, summary);
    if (!context.json()) context.print(report_note(files));
    return ExitCode::success;
  }

 private:
  std::string network_;
  std::string data_;
  std::filesystem::path out_;
  int validation_images_ = 0;
  ExploreOptions options_ = explore_options(Preset::standard);
};

}  // namespace

std::unique_ptr<Command> make_search() { return std::make_unique<Search>(); }

}  // namespace bnnopt::cli
