#include "search_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "text.hpp"

namespace bnnopt::cli {

namespace {

std::int64_t cost_in(const Metrics& metrics, CostMetric cost) {
  switch (cost) {
    case CostMetric::flop:
      return metrics.flop;
    case CostMetric::flop_cached:
      return metrics.flop_cached;
    case CostMetric::latency:
      return metrics.latency_cycles.value_or(0);
  }
  throw InternalError("unknown cost");
}

std::string text_of(const Metrics& metrics, CostMetric cost) {
  return fmt::format("accuracy {}, ECE {}, aPE {:.3f}, {} {}", percent(metrics.accuracy),
                     percent(metrics.ece), metrics.ape, name_of(cost),
                     grouped(cost_in(metrics, cost)));
}

bool has_own_samples(const DesignResult& result) { return result.params.contains("samples"); }

bool all_tested(const std::vector<DesignResult>& designs) {
  return std::ranges::all_of(designs, [](const auto& result) { return result.test.has_value(); });
}

std::string front_table(const std::vector<DesignResult>& front) {
  std::vector<Row> rows{{"trial", "scale", "prune", "dropout", "sites", "samples", "exits",
                         "threshold", "accuracy", "ECE", "aPE", "FLOP", "FLOP cached",
                         "est. cycles", "OOD AUROC", "score"}};
  const bool tested = all_tested(front);
  const bool has_exits = std::ranges::any_of(
      front, [](const DesignResult& result) { return result.design.exits > 1; });
  for (const DesignResult& result : front) {
    const Design& design = result.design;
    const Metrics& metrics = tested && result.test ? *result.test : result.validation;
    rows.push_back({fmt::format("{}{}", result.finalist ? "*" : "", result.number),
                    fmt::format("{:.2f}", design.scale), fmt::format("{:.3f}", design.prune),
                    fmt::format("{:.3f}", design.dropout.value_or(0)),
                    std::to_string(design.bayes_layers.value_or(0)),
                    has_own_samples(result) ? std::to_string(result.samples) : "",
                    has_exits ? std::to_string(design.exits.value_or(1)) : "",
                    has_exits ? fmt::to_string(design.exit_threshold.value_or(1)) : "",
                    percent(metrics.accuracy), percent(metrics.ece),
                    fmt::format("{:.3f}", metrics.ape), grouped(metrics.flop),
                    grouped(metrics.flop_cached),
                    metrics.latency_cycles ? grouped(*metrics.latency_cycles) : "",
                    metrics.ood_auroc ? fmt::format("{:.3f}", *metrics.ood_auroc) : "",
                    fmt::format("{:.3f}", result.score)});
  }
  for (auto column = std::ssize(rows.front()) - 1; column >= 0; --column) {
    if (!rows.back()[column].empty()) continue;
    for (Row& row : rows) row.erase(row.begin() + column);
  }
  return titled_table(std::string(rows.front().size(), '>'), rows);
}

std::string baseline_text(const ExploreSummary& summary) {
  return fmt::format(
      "{}Baseline{}, on the validation split: {}.\n",
      summary.epochs_cut ? "--minutes cut the epochs short.\n" : "",
      summary.baseline_scale < 1
          ? fmt::format(", narrowed to scale {} to suit --minutes", summary.baseline_scale)
          : "",
      text_of(summary.baseline, summary.goal.cost));
}

std::string intervals_text(const Metrics& metrics) {
  const auto& [accuracy, ece, ape] = std::tie(
      metrics.intervals.at("accuracy"), metrics.intervals.at("ece"), metrics.intervals.at("ape"));
  return fmt::format("accuracy {} to {}, ECE {} to {}, aPE {:.3f} to {:.3f}", percent(accuracy.low),
                     percent(accuracy.high), percent(ece.low), percent(ece.high), ape.low,
                     ape.high);
}

}  // namespace

std::string result_line(const DesignResult& result, CostMetric cost) {
  const Design& design = result.design;
  std::string start =
      fmt::format("{} {}: scale {:.2f}, prune {:.3f}, dropout {:.3f} at {}{}",
                  result.finalist ? "finalist" : "trial", result.number, design.scale, design.prune,
                  design.dropout.value_or(0), counted(design.bayes_layers.value_or(0), "site"),
                  has_own_samples(result) ? ", " + counted(result.samples, "sample") : "");
  if (design.exits > 1) start += ", " + counted(design.exits.value_or(1), "exit");
  if (design.exit_threshold.value_or(1) < 1)
    start += fmt::format(", leaving above {}", design.exit_threshold.value_or(1));
  if (result.state != TrialState::complete) return start + ": failed: " + result.message;
  return start + ": " + text_of(result.validation, cost) +
         (result.stopped_early ? " (stopped early)" : "") +
         (result.feasible() ? "" : " (infeasible)");
}

std::string study_text(const ExploreSummary& summary, const std::filesystem::path& best_model) {
  std::string text = fmt::format(
      "{} in {}{}{}.\n{}\n", counted(std::ssize(summary.trials), "trial"),
      duration(summary.seconds),
      summary.resumed_trials > 0
          ? fmt::format(", {} of them from earlier runs", summary.resumed_trials)
          : "",
      summary.exhausted ? "; it found no further design within the ranges and the cost cap" : "",
      baseline_text(summary));
  if (const auto& best = summary.best) {
    const bool tested = all_tested(summary.front);
    return text + fmt::format(
                      "Pareto front, best first. Metrics are from the {} split and scores from "
                      "validation; * marks a finalist.\n{}\nThe best design is saved as {}.\nIts "
                      "95% intervals: {}.\n",
                      tested ? "test" : "validation", front_table(summary.front),
                      best_model.string(),
                      intervals_text(tested && best->test ? *best->test : best->validation));
  }
  text += summary.trials.empty()
              ? "No trial has finished; search for longer.\n"
              : "No design is feasible; search for longer, or loosen the limits.\n";
  if (const auto& miss = summary.nearest_miss) {
    text += fmt::format("The nearest is {}, which misses: {}.\n{}", miss->model.string(),
                        miss->misses, front_table({*miss}));
  }
  return text;
}

}  // namespace bnnopt::cli
