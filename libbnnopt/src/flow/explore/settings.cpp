#include "flow/explore/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "bnnopt/data/split.hpp"
#include "flow/explore/goal.hpp"
#include "ir/graph_checksum.hpp"

namespace bnnopt::exploration {

namespace {

constexpr const char* unset = "the default";
constexpr const char* strategy_weights = "the strategy's";

std::string text_of(const Model& network) {
  return fmt::format("{} layers, {}, checksum {}", network.graph.size(),
                     network.trained ? "trained" : "untrained", checksum_of(network).text());
}

std::string text_of(const Dataset& data) {
  if (data.empty()) return "none";
  return fmt::format("{} images{}, checksum {}", data.size(),
                     data.description().mirror_invariant ? " that may be mirrored" : "",
                     checksum_of(data));
}

template <class Value>
std::string text_of(const Value& value) {
  if constexpr (NamedEnum<Value>) {
    return std::string(name_of(value));
  } else if constexpr (requires { value.has_value(); }) {
    return value ? text_of(*value) : unset;
  } else {
    return fmt::format("{}", value);
  }
}

template <class Value>
Value value_in(const Settings& settings, const std::string& name) {
  const std::string& text = settings.at(name);
  if constexpr (NamedEnum<Value>) {
    return from_name<Value>(name, text);
  } else if constexpr (requires { typename Value::value_type; }) {
    return text == unset ? Value() : value_in<typename Value::value_type>(settings, name);
  } else {
    Value value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
  }
}

Settings settings_of(const PlanOptions& plan) {
  const Resources budget = plan.budget();
  return {
      {"the device", plan.device.name},       {"max-dsp", text_of(budget.dsp)},
      {"max-lut", text_of(budget.lut)},       {"max-ff", text_of(budget.ff)},
      {"max-bram18", text_of(budget.bram18)}, {"max-latency", text_of(plan.max_latency_cycles)},
      {"engines", text_of(plan.engines)},     {"lut-multipliers", text_of(plan.lut_multipliers)}};
}

}  // namespace

Settings settings_of(const Registry& registry, const Model& network, const Splits& splits,
                     const ExploreOptions& options, const SearchSpace& space) {
  const Goal& goal = options.goal;
  const Weights weights = weights_of(goal);
  const TrainOptions& training = options.training;
  const Recipe& recipe = training.recipe;
  Settings settings{
      {"the network", text_of(network)},
      {training_data_setting, text_of(splits.train)},
      {"the validation data", text_of(splits.validation.labelled)},
      {"the test data", text_of(splits.test.labelled)},
      {"the out-of-distribution data", text_of(splits.test.out_of_distribution)},
      {"strategy", text_of(goal.strategy)},
      {"weights", goal.weights ? fmt::format("accuracy={},ape={},ece={},cost={}", weights.accuracy,
                                             weights.ape, weights.ece, weights.cost)
                               : strategy_weights},
      {"min-accuracy", text_of(goal.limits.min_accuracy)},
      {"max-cost", text_of(goal.limits.max_cost)},
      {"max-ece", text_of(goal.limits.max_ece)},
      {"min-ape", text_of(goal.limits.min_ape)},
      {"cost", text_of(goal.cost)},
      {"default-cap", text_of(goal.default_cap)},
      {"warm-start", text_of(options.warm_start)},
      {"distil", text_of(options.distil)},
      {"stop-early", text_of(options.stop_early)},
      {"trial-epochs", text_of(options.trial_epochs)},
      {"depth", text_of(training.design.depth)},
      {"pruning", text_of(training.design.pruning)},
      {"mask-unit", text_of(training.design.mask_unit)},
      {"exits", text_of(training.design.exits)},
      {"exit-after", fmt::to_string(fmt::join(training.design.exit_after, ", "))},
      {"exit-width", text_of(training.design.exit_width)},
      {"exit-threshold", text_of(training.design.exit_threshold)},
      {"exit-rule", text_of(training.design.exit_rule)},
      {"exit-margin", text_of(training.exit_margin)},
      {"dropout-step", text_of(options.space.dropout_step)},
      {"epochs", text_of(recipe.epochs)},
      {"batch-size", text_of(recipe.batch_size)},
      {"optimizer", text_of(recipe.optimizer)},
      {"schedule", text_of(recipe.schedule)},
      {"learning-rate", text_of(recipe.learning_rate)},
      {"weight-decay", text_of(recipe.weight_decay)},
      {"momentum", text_of(recipe.momentum)},
      {"shift", text_of(recipe.shift)},
      {"flip", text_of(recipe.flip)},
      {"calibrate", text_of(training.calibrate)},
      {"samples", text_of(training.samples)},
      {"ece-bins", text_of(training.ece_bins)},
      {"search-method", registry.optimizers.name(options.optimizer)},
      {"trainer", registry.trainers.name(training.trainer)},
      {"evaluator", registry.evaluators.name(training.evaluator)},
      {"precision", text_of(training.execution.precision)},
      {"seed", text_of(training.seed)}};
  if (goal.cost == CostMetric::latency) settings.merge(settings_of(options.plan));
  for (const Dimension& dimension : space.dimensions) {
    std::string name = dimension.name + "-range";
    std::ranges::replace(name, '_', '-');
    settings[name] = fmt::format("{} to {}", dimension.low, dimension.high);
  }
  return settings;
}

Goal goal_in(const Settings& settings, const Objective& objective) {
  const auto limit = [&](const char* name) {
    return value_in<std::optional<double>>(settings, name);
  };
  Goal goal{
      .strategy = value_in<Strategy>(settings, "strategy"),
      .limits = {limit("min-accuracy"), limit("max-cost"), limit("max-ece"), limit("min-ape")},
      .cost = value_in<CostMetric>(settings, "cost"),
      .default_cap = settings.at("default-cap") == text_of(true)};
  if (settings.at("weights") != strategy_weights) {
    const auto weight = [&](int term) { return objective.terms.at(term).weight; };
    goal.weights = {weight(0), weight(1), weight(2), weight(3)};
  }
  return goal;
}

TrainOptions training_in(const Settings& settings) {
  return {.design = {.depth = value_in<double>(settings, "depth"),
                     .pruning = value_in<Pruning>(settings, "pruning"),
                     .mask_unit = value_in<std::optional<MaskUnit>>(settings, "mask-unit"),
                     .exits = value_in<std::optional<int>>(settings, "exits"),
                     .exit_width = value_in<double>(settings, "exit-width")},
          .samples = value_in<int>(settings, "samples"),
          .ece_bins = value_in<int>(settings, "ece-bins"),
          .seed = value_in<Seed>(settings, "seed")};
}

void require_test_data(const Settings& settings, const Dataset& images) {
  const std::string& wanted = settings.at("the test data");
  if (const std::string given = text_of(images); given != wanted) {
    throw Error(fmt::format("the study's test data was {} and this is {}; give the study's data",
                            wanted, given));
  }
}

}  // namespace bnnopt::exploration
