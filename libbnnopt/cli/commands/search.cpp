#include <fmt/format.h>

#include "bnnopt/flow/explore.hpp"
#include "bnnopt/flow/load.hpp"
#include "command.hpp"
#include "json.hpp"
#include "search_options.hpp"
#include "shared_options.hpp"
#include "text.hpp"

namespace bnnopt::cli {

namespace {

std::int64_t cost_in(const Metrics& metrics, CostMetric cost) {
  switch (cost) {
    case CostMetric::flop:
      return metrics.flop;
    case CostMetric::flop_cached:
      return metrics.flop_cached;
  }
  throw InternalError("unknown cost");
}

std::string text_of(const Metrics& metrics, CostMetric cost) {
  return fmt::format("accuracy {}, ECE {}, aPE {:.3f}, {} {}", percent(metrics.accuracy),
                     percent(metrics.ece), metrics.ape, name_of(cost),
                     grouped(cost_in(metrics, cost)));
}

std::string line_of(const DesignResult& result, CostMetric cost) {
  const Design& design = result.design;
  const std::string start =
      fmt::format("{} {}: scale {:.2f}, prune {:.3f}, dropout {:.2f} at {}",
                  result.finalist ? "finalist" : "trial", result.number, design.scale, design.prune,
                  design.dropout.value_or(0), counted(design.bayes_layers.value_or(0), "site"));
  if (result.state != TrialState::complete) return start + ": failed: " + result.message;
  return start + ": " + text_of(result.validation, cost) +
         (result.feasible() ? "" : " (infeasible)");
}

std::string front_table(const std::vector<DesignResult>& front) {
  std::vector<Row> rows{{"trial", "scale", "prune", "dropout", "sites", "accuracy", "ECE", "aPE",
                         "FLOP", "FLOP cached", "score"}};
  for (const DesignResult& result : front) {
    const Design& design = result.design;
    const Metrics metrics = result.test.value_or(result.validation);
    rows.push_back({fmt::format("{}{}", result.finalist ? "*" : "", result.number),
                    fmt::format("{:.2f}", design.scale), fmt::format("{:.3f}", design.prune),
                    fmt::format("{:.2f}", design.dropout.value_or(0)),
                    std::to_string(design.bayes_layers.value_or(0)), percent(metrics.accuracy),
                    percent(metrics.ece), fmt::format("{:.3f}", metrics.ape), grouped(metrics.flop),
                    grouped(metrics.flop_cached), fmt::format("{:.3f}", result.score)});
  }
  return titled_table(">>>>>>>>>>>", rows);
}

std::string text_of(const ExploreSummary& summary, const ExploreOptions& options) {
  const CostMetric cost = options.goal.cost;
  std::string text =
      fmt::format("{} in {}{}.\nUncompressed network, on the validation split: {}.\n\n",
                  counted(std::ssize(summary.trials), "trial"), duration(summary.seconds),
                  summary.exhausted ? "; no further design was left to try" : "",
                  text_of(summary.baseline, cost));
  if (summary.best) {
    return text + fmt::format(
                      "Pareto front, best first. Metrics are from the {} split and scores from "
                      "validation; * marks a finalist.\n{}\nThe best design is saved as {}.\n",
                      summary.best->test ? "test" : "validation", front_table(summary.front),
                      (options.folder / "best.bnn").string());
  }
  text += "No design is feasible; search for longer, or loosen the limits.\n";
  if (const auto& miss = summary.nearest_miss) {
    text += fmt::format("The nearest is {}, which misses: {}.\n{}", miss->model.string(),
                        miss->misses, front_table({*miss}));
  }
  return text;
}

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
      context.note(line_of(result, options_.goal.cost));
    };
    const Data data = load_data(context.registry(), data_);
    const ExploreSummary summary =
        explore(context.registry(), load_network(network_, data),
                make_splits(data, validation_images_), options_, context.progress());
    context.print(context.json() ? search_json(summary) : text_of(summary, options_));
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
