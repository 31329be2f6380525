#include "flow/explore/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/checked_cast.hpp"
#include "bnnopt/analysis/cost.hpp"
#include "bnnopt/analysis/exit_points.hpp"
#include "bnnopt/passes/bayesianize.hpp"
#include "bnnopt/passes/scale.hpp"

namespace bnnopt::exploration {

namespace {

// Finer differences are lost in the noise of training.
constexpr int digits = 2;
constexpr double least_dropout_step = 0.001;
constexpr std::array scoring_dimensions{"samples", "exit_threshold"};

void require(std::string_view name, Range range, bool holds, std::string_view remedy) {
  if (holds) return;
  throw Error(fmt::format("{}-range is {} to {}; use {}", name, range.low, range.high, remedy));
}

// Rates below that of a network which came pruned would all build the same design.
Dimension prune_dimension(Range range, const Model& network) {
  const double gone = std::floor(1000 * (1 - cost_of(network.graph).density())) / 1000;
  if (gone > 0) range.low = std::max(range.low, std::min(gone, range.high));
  require("prune", range, range.low >= 0 && range.high < 1, "at least 0 and less than 1");
  return {"prune", range.low, range.high, Spacing::log_remainder, digits};
}

Dimension dropout_dimension(Range range, double step) {
  require("dropout", range, range.low >= 0 && range.high < 1, "at least 0 and less than 1");
  if (step == 0 || range.low >= range.high)
    return {"dropout", range.low, range.high, range.low > 0 ? Spacing::log : Spacing::linear,
            digits};
  if (std::isnan(step) || step < least_dropout_step) {
    throw Error(fmt::format("dropout-step is {}; use at least {}, or 0 for any rate", step,
                            least_dropout_step));
  }
  std::vector<double> rates;
  for (int index = 0; range.low + index * step <= range.high + 1e-9; ++index)
    rates.push_back(std::round((range.low + index * step) * 1e9) / 1e9);
  return Dimension::among("dropout", std::move(rates));
}

// Unset where an open range gives way to exits that are fixed.
std::optional<Dimension> exits_dimension(Range range, const Model& network, const Design& fixed) {
  if (fixed.exits || !fixed.exit_after.empty()) {
    if (std::isinf(range.high)) return {};
    throw Error("exits-range searches the exits, which exits or exit-after fix; give one of them");
  }
  const Graph graph = scale(network, {.depth = fixed.depth}).graph;
  const std::size_t most = exit_points(graph).size() + 1;
  if (std::isinf(range.high))
    range.high = std::min<double>(std::max(count_stages(graph), 2), static_cast<double>(most));
  require("exits", range, range.low >= 1 && range.high <= static_cast<double>(most),
          fmt::format("1 to {}, the most that the network has room for", most));
  return Dimension{"exits", range.low, range.high, Spacing::integer};
}

Dimension threshold_dimension(Range range, const Design& fixed) {
  if (fixed.exit_threshold)
    throw Error("the exit threshold is searched; to fix it, give exit-threshold-range equal ends");
  require("exit-threshold", range, range.low >= 0 && range.low <= range.high && range.high <= 1,
          "probabilities from 0 to 1, the lower first");
  std::vector choices{range.low, range.high};
  for (const double threshold : exit_thresholds) {
    if (threshold > range.low && threshold < range.high) choices.push_back(threshold);
  }
  return Dimension::among("exit_threshold", std::move(choices));
}

void add_own(const std::vector<OwnDimension>& own, SearchSpace& space) {
  for (const auto& [dimension, apply] : own) {
    const std::string& name = dimension.name;
    if (name == "exits" || std::ranges::count(scoring_dimensions, name) > 0)
      throw Error(fmt::format("to search {0}, set DesignSpace::{0}", name));
    if (!apply) throw Error(fmt::format("the dimension {} changes nothing; set its apply", name));
    space.dimensions.push_back(dimension);
  }
}

}  // namespace

SearchSpace space_of(const Model& network, const ExploreOptions& options, double widest) {
  const DesignSpace& ranges = options.space;
  const Design& fixed = options.training.design;
  const Range widths = ranges.scale;
  require("scale", widths, widths.low > 0 && widths.high <= 1, "more than 0 and at most 1");
  SearchSpace space{{prune_dimension(ranges.prune, network),
                     {"scale", widths.low, std::min(widths.high, widest), Spacing::linear, digits},
                     dropout_dimension(ranges.dropout, ranges.dropout_step),
                     {"bayes_layers", 0, 0, Spacing::integer}}};
  if (const auto samples = ranges.samples) {
    require("samples", *samples, samples->low >= 1 && samples->high <= max_samples,
            fmt::format("1 to {}", max_samples));
    space.dimensions.push_back({"samples", samples->low, samples->high, Spacing::integer});
  }
  const auto exits = ranges.exits ? exits_dimension(*ranges.exits, network, fixed) : std::nullopt;
  if (exits) space.dimensions.push_back(*exits);
  if (ranges.exit_threshold)
    space.dimensions.push_back(threshold_dimension(*ranges.exit_threshold, fixed));
  add_own(ranges.own, space);
  validate(space);

  // The more exits, the fewer sites lie before the first.
  const Graph graph = reshape(network, fullest(fixed, space)).graph;
  if (!exits) {
    const double threshold = ranges.exit_threshold.value_or(Range{1, 1}).low;
    validate(ExitPolicy{fixed.exit_threshold.value_or(threshold)}, graph.exits());
  }
  const auto sites = static_cast<double>(count_dropout_sites(graph));
  const Range layers = ranges.bayes_layers.value_or(Range{std::min(1.0, sites), sites});
  require("bayes-layers", layers, layers.low >= 0 && layers.high <= sites,
          fmt::format("0 to {}, the network's number of dropout sites", sites));
  space.dimensions[3] = {"bayes_layers", layers.low, layers.high, Spacing::integer};
  validate(space);
  return space;
}

std::optional<double> count_designs(const SearchSpace& space) {
  const auto points = space.count();
  const Dimension* exits = find_dimension(space, "exits");
  const Dimension* thresholds = find_dimension(space, "exit_threshold");
  if (!points || exits == nullptr || thresholds == nullptr || exits->low > 1) return points;
  // With one exit, all thresholds come to the same.
  const double single = *points / exits->high;
  return *points - single + single / static_cast<double>(thresholds->choices.size());
}

const Dimension* find_dimension(const SearchSpace& space, std::string_view name) {
  const auto found = std::ranges::find(space.dimensions, name, &Dimension::name);
  return found == space.dimensions.end() ? nullptr : &*found;
}

TrainOptions with_params(TrainOptions fixed, const NamedValues& params) {
  Design& design = fixed.design;
  design.prune = params.at("prune");
  design.scale = params.at("scale");
  design.dropout = params.at("dropout");
  design.bayes_layers = checked_cast<int>(params.at("bayes_layers"));
  if (params.contains("samples")) fixed.samples = checked_cast<int>(params.at("samples"));
  if (params.contains("exits")) design.exits = checked_cast<int>(params.at("exits"));
  if (params.contains("exit_threshold")) design.exit_threshold = params.at("exit_threshold");
  if (design.exits == 1) design.exit_threshold.reset();
  return fixed;
}

Design fullest(Design fixed, const SearchSpace& space) {
  fixed.scale = 1;
  if (const Dimension* exits = find_dimension(space, "exits"))
    fixed.exits = static_cast<int>(exits->high);
  return fixed;
}

bool are_twins(NamedValues one, NamedValues other) {
  for (const char* name : scoring_dimensions) one[name] = other[name];
  return one == other;
}

bool has_twins(const SearchSpace& space) {
  return std::ranges::any_of(
      scoring_dimensions, [&](const char* name) { return find_dimension(space, name) != nullptr; });
}

}  // namespace bnnopt::exploration
