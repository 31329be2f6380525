#include "search_options.hpp"

#include <fmt/format.h>

#include <array>

#include "bnnopt/base/error.hpp"

namespace bnnopt::cli {

namespace {

Range range_of(const std::string& text) {
  const std::vector<std::string> ends = split(text, ',');
  if (ends.size() != 2) throw Error(fmt::format("'{}' is not a range; give two numbers", text));
  Range range;
  parse(ends[0], range.low);
  parse(ends[1], range.high);
  return range;
}

template <class Target>
Option range_option(const std::string& name, Target& target, const std::string& help) {
  Option result{.name = name,
                .kind = Option::Kind::pair,
                .placeholder = "LOW HIGH",
                .help = help,
                .set = [&target](const std::string& text) { target = range_of(text); }};
  if constexpr (std::is_same_v<Target, Range>) {
    result.default_text = fmt::format("{} {}", target.low, target.high);
  }
  return result;
}

void add_weights(const std::string& text, Weights& weights) {
  constexpr std::array<std::string_view, 4> names{"accuracy", "ape", "ece", "cost"};
  const std::array fields{&weights.accuracy, &weights.ape, &weights.ece, &weights.cost};
  for (const std::string& entry : split(text, ',')) {
    const std::vector<std::string> parts = split(entry, '=');
    if (parts.size() != 2) {
      throw Error(fmt::format("'{}' is not a weight; write it like accuracy=2,cost=0.5", entry));
    }
    parse(parts[1], *fields.at(find_name("metric", parts[0], names)));
  }
}

Option weights_option(std::optional<Weights>& weights) {
  return {.name = "weights",
          .kind = Option::Kind::repeated,
          .placeholder = "NAME=X,...",
          .help = "For accuracy, ape, ece and cost, in place of the strategy's",
          .set = [&weights](const std::string& text) {
            add_weights(text, weights ? *weights : weights.emplace());
          }};
}

Option preset_option(ExploreOptions& options) {
  return {.name = "preset",
          .placeholder = names_in<Preset>(),
          .help = "Defaults for the other options; paper is HEART'25's method, dac23 DAC'23's grid",
          .default_text = std::string(name_of(Preset::standard)),
          .set = [&options](const std::string& text) {
            options = explore_options(from_name<Preset>("preset", text));
          }};
}

}  // namespace

OptionGroup method_options(ExploreOptions& options) {
  return {
      "Search",
      {preset_option(options),
       option("trials", "N", options.trials,
              fmt::format("Trials of the whole study [without --minutes {}, or a whole small grid]",
                          default_trials)),
       option("minutes", "T", options.minutes, "Time for the whole study, finalists included"),
       flag("warm-start", options.warm_start, "Start each trial from a trained parent"),
       flag("distil", options.distil, "Let trials learn from the baseline's predictions"),
       flag("stop-early", options.stop_early, "Hurry through trials that will miss the floor"),
       option("trial-epochs", "E", options.trial_epochs,
              "Epochs of a trial [by --minutes, or a fifth of --epochs after a warm start]"),
       option("finalists", "N", options.finalists,
              fmt::format("Designs that get a long run at the end [by --minutes, or {}]",
                          default_finalists)),
       option("search-method", "NAME", options.optimizer,
              "gp, random, grid, or one that a plugin offers [gp]")}};
}

OptionGroup worker_options(ExploreOptions& options, bool& names_executor) {
  return {"Workers",
          {option("workers", "W", options.workers,
                  fmt::format("Trials side by side [the fastest here, or {} on a cluster]",
                              default_cluster_workers)),
           noting(option("executor", "NAME", options.executor,
                         "threads, processes, slurm, or one that a plugin offers"),
                  names_executor),
           option("job-option", "NAME=X", options.job_options,
                  "For a cluster's jobs, such as partition=short; may be repeated")}};
}

OptionGroup goal_options(Goal& goal) {
  return {"Goal", with_weights_and_limits(
                      {choice<Strategy>("strategy", goal.strategy,
                                        "Cost; accuracy; ECE; all but cost; all but accuracy; all; "
                                        "the whole front"),
                       choice<CostMetric>("cost", goal.cost, "What counts as cost"),
                       flag("default-cap", goal.default_cap, "Cap the cost as the strategy says")},
                      goal)};
}

std::vector<Option> with_weights_and_limits(std::vector<Option> options, Goal& goal) {
  options.insert(
      options.end(),
      {weights_option(goal.weights),
       option("min-accuracy", "X", goal.limits.min_accuracy, "A fraction [by the strategy]"),
       option("max-cost", "X", goal.limits.max_cost, "In the search's --cost [by the strategy]"),
       option("max-ece", "X", goal.limits.max_ece, "A fraction"),
       option("min-ape", "X", goal.limits.min_ape, "In nats")});
  return options;
}

OptionGroup space_options(DesignSpace& space) {
  return {"Search space (equal ends fix a parameter)",
          {range_option("scale-range", space.scale, "Share of each layer's width to keep"),
           range_option("prune-range", space.prune, "Share of the network to prune"),
           range_option("dropout-range", space.dropout, "Dropout rate"),
           option("dropout-step", "X", space.dropout_step, "Between the rates to try; 0 for any"),
           range_option("bayes-layers-range", space.bayes_layers, "Dropout sites [1 to all]"),
           range_option("samples-range", space.samples, "Monte Carlo samples [only --samples]"),
           range_option("exits-range", space.exits, "Number of exits [only --exits]"),
           range_option("exit-threshold-range", space.exit_threshold,
                        "DAC'23's thresholds within it [only --exit-threshold]")}};
}

}  // namespace bnnopt::cli
