#include "exit_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bnnopt/analysis/exit_points.hpp"
#include "text.hpp"

namespace bnnopt::cli {

std::string exit_costs_text(const Graph& graph, const Cost& cost, int samples) {
  if (graph.exits() == 1) return {};
  std::vector<Row> exits{{"exit", "reads", "FLOP cached up to it"}};
  for (int exit = 0; exit < graph.exits(); ++exit) {
    const bool is_early = exit + 1 < graph.exits();
    exits.push_back({std::to_string(exit),
                     is_early ? graph[branch_point(graph, graph.outputs[exit])].name : "",
                     grouped(cost.exits[exit].flop_cached)});
  }
  const SamplingCost sampling = sampling_cost_of(graph, samples);
  const std::vector<Row> equations{
      {"Eq. 1", grouped(sampling.single_exit), "the whole network for each sample"},
      {"Eq. 2", grouped(sampling.multi_exit),
       fmt::format("the backbone once, and the exits {}",
                   counted(passes_for(graph, samples), "time"))},
      {"Eq. 3", fmt::format("{:.2f}", sampling.reduction()), "their ratio"},
      {"one exit, cached", grouped(sampling.single_exit_cached),
       "the fair match: no early exits, and the deterministic part run once"}};
  return fmt::format("\n{}\nThe FLOP of {}, by DAC'23:\n{}", titled_table("><>", exits),
                     counted(samples, "sample"), table("<><", equations));
}

std::string exit_metrics_text(const Metrics& metrics) {
  if (metrics.exits.empty()) return {};
  std::vector<Row> rows{{"exit", "accuracy", "ECE", "ensemble's accuracy", "ensemble's ECE",
                         "FLOP cached", "answers"}};
  for (int number = 0; const ExitMetrics& exit : metrics.exits) {
    rows.push_back({std::to_string(number++), percent(exit.accuracy), percent(exit.ece),
                    percent(exit.ensemble_accuracy), percent(exit.ensemble_ece),
                    grouped(exit.flop_cached), percent(exit.share)});
  }
  const ExitPolicy& policy = metrics.exit_policy;
  const char* subject = policy.rule == ExitRule::alone ? "an exit alone" : "the ensemble so far";
  return fmt::format("\n{}\n{}",
                     policy.leaves_early()
                         ? fmt::format("An image leaves once {} gives a class more than {}.",
                                       subject, policy.threshold)
                         : "No image leaves early.",
                     titled_table(">>>>>>>", rows));
}

std::string exit_shares_text(std::span<const double> shares) {
  if (shares.size() < 2) return {};
  std::vector<std::string> texts(shares.size());
  std::ranges::transform(shares, texts.begin(), percent);
  return fmt::format("The exits answered {} of the images.\n", fmt::join(texts, ", "));
}

}  // namespace bnnopt::cli
