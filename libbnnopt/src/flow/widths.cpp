#include "bnnopt/flow/widths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "bnnopt/hardware/forecast.hpp"
#include "bnnopt/ir/verify.hpp"
#include "bnnopt/passes/fold.hpp"

namespace bnnopt {

namespace {

// Both models see the same noise, so few images show their difference.
constexpr int most_noise_images = 1000;

// 16, 12, 10, 8, and then bit by bit.
int narrower(int bits) { return bits > 12 ? 12 : bits > 8 ? (bits - 1) / 2 * 2 : bits - 1; }

// One layer's weights or values.
struct Width {
  LayerBits QuantizeOptions::* kind;
  std::string layer;
  // The stages whose size follows it.
  std::vector<std::string> stages;
};

// Widths that are narrowed together. One that fails splits in two, so that a few trials tell the
// sensitive layers from the others.
using Group = std::vector<Width>;

std::vector<Group> first_groups(const Graph& graph) {
  Group weights;
  Group values;
  std::vector<std::size_t> width_of;
  for (const Node& node : graph.nodes) {
    if (has_weight_width(node))
      weights.push_back({&QuantizeOptions::layer_weight_bits, node.name, {node.name}});
    for (const NodeId input : node.inputs) values[width_of[input]].stages.push_back(node.name);
    width_of.push_back(has_activation_width(node) ? values.size() : width_of[node.inputs[0]]);
    if (has_activation_width(node))
      values.push_back({&QuantizeOptions::layer_activation_bits, node.name, {}});
  }
  return {weights, values};
}

QuantizeOptions spelled_out(QuantizeOptions options, const Graph& graph) {
  for (const Node& node : graph.nodes) {
    if (has_weight_width(node)) options.layer_weight_bits.emplace(node.name, options.weight_bits);
    if (has_activation_width(node))
      options.layer_activation_bits.emplace(node.name, options.activation_bits);
  }
  return options;
}

// How much of the budget the next step of `width` may free, up to a common factor.
double promise_of(const Width& width, const QuantizeOptions& now, const Estimate& estimate,
                  const Resources& budget) {
  double share = 0;
  for (const StageEstimate& stage : estimate.stages) {
    if (std::ranges::count(width.stages, stage.name) == 0) continue;
    for (const ResourceKind& kind : resource_kinds) {
      share += static_cast<double>(stage.resources.*kind.amount) /
               static_cast<double>(budget.*kind.amount + 1);
    }
  }
  const int bits = (now.*width.kind).at(width.layer);
  return share * (bits - narrower(bits)) / bits;
}

// Removes the most promising group from `groups`, and returns it with its best widths first.
Group take_best(std::vector<Group>& groups, auto&& promise) {
  const auto best = std::ranges::max_element(groups, {}, [&](const Group& group) {
    double sum = 0;
    for (const Width& width : group) sum += promise(width);
    return sum;
  });
  Group group = std::move(*best);
  groups.erase(best);
  std::ranges::sort(group, {}, [&](const Width& width) {
    return std::pair(-promise(width), std::string_view(width.layer));
  });
  return group;
}

void validate(const WidthOptions& options) {
  const auto require_margin = [](std::string_view name, double margin, double most) {
    if (margin >= 0 && margin <= most) return;
    throw Error(fmt::format("{}-margin is {}; use 0 to {}", name, margin, most));
  };
  require_margin("accuracy", options.margins.accuracy, 1);
  require_margin("ece", options.margins.ece, 1);
  require_margin("ape", options.margins.ape, 100);
  if (options.trials < 1)
    throw Error(fmt::format("bit-trials is {}; use 1 or more", options.trials));
}

[[noreturn]] void refuse(const Comparison& widest, const Quality& margins) {
  throw Error(fmt::format(
      "even the widest types miss a margin on {} validation images: they lose {} and gain {} "
      "(accuracy-margin "
      "{}, with 95% confidence), and change ECE by {:+.4f} (ece-margin {}) and aPE by {:+.3f} "
      "(ape-margin {}); use more bits, or a wider margin",
      widest.images, widest.lost, widest.gained, margins.accuracy,
      widest.fixed.ece - widest.floating.ece, margins.ece, widest.fixed.ape - widest.floating.ape,
      margins.ape));
}

}  // namespace

bool is_within(const Comparison& comparison, const Quality& margins) {
  constexpr double one_sided_95_percent = 1.645;
  const auto& [images, floating, fixed, lost, gained, expected_loss, expected_loss_error] =
      comparison;
  const double most_lost = std::max(lost - gained + one_sided_95_percent * std::sqrt(lost + gained),
                                    expected_loss + one_sided_95_percent * expected_loss_error);
  return most_lost <= margins.accuracy * images && fixed.ece - floating.ece <= margins.ece &&
         std::abs(fixed.ape - floating.ape) <= margins.ape;
}

WidthSummary choose_widths(const Registry& registry, Model model, const Dataset& training,
                           const QuantizeOptions& widest, const PlanOptions& plan,
                           const WidthOptions& options, const ProgressCallback& progress) {
  verify(model);
  model = fold_temperature(fold_batch_norm(std::move(model)));
  const Graph& graph = model.graph;
  validate(options);
  validate(widest, graph);
  validate(plan, graph.exits());
  if (training.empty())
    throw Error(
        "widths are chosen on held-out training images; give data that has a training split");
  const EvaluationSet set =
      make_splits({.train = training, .validation = options.validation}, options.validation_images)
          .validation;
  // If no prediction changes, up to three still might, at 95% confidence.
  if (options.margins.accuracy * set.labelled.size() < 3) {
    throw Error(fmt::format(
        "accuracy-margin is {}, finer than {} validation images can show; use at least {:.2g}",
        options.margins.accuracy, set.labelled.size(), 3.2 / set.labelled.size()));
  }
  const std::vector<double> ranges =
      measure_ranges(graph, calibration_images(model, training), progress);
  const FloatBaseline baseline(
      registry, model, set,
      {.samples = plan.samples, .sampling = {.seed = options.seed}, .threads = options.threads},
      std::min(set.labelled.size(), most_noise_images), progress);

  WidthSummary best{.margins = options.margins};
  Estimate hardware;
  const auto try_widths = [&](const QuantizeOptions& widths) {
    const Progress state{
        "choosing widths", static_cast<double>(best.trials++) / options.trials, {}};
    std::vector<Format> formats = choose_formats(graph, ranges, widths);
    fixed::Network network = quantize(model, formats);
    const Comparison comparison =
        baseline.compare(network, [&](const Progress&) { return !progress || progress(state); });
    if (!is_within(comparison, options.margins)) {
      if (best.formats.empty()) refuse(comparison, options.margins);
      return false;
    }
    best = {widths, std::move(formats), comparison, options.margins, best.trials};
    hardware = forecast(std::move(network), plan).estimate;
    return true;
  };

  try_widths(spelled_out(widest, graph));
  for (std::vector<Group> groups = first_groups(graph);
       !groups.empty() && best.trials < options.trials;) {
    QuantizeOptions widths = best.quantize;
    Group group = take_best(groups, [&](const Width& width) {
      return promise_of(width, widths, hardware, plan.budget());
    });
    const auto bits_of = [&](const Width& width) -> int& {
      return (widths.*width.kind)[width.layer];
    };
    std::erase_if(group, [&](const Width& width) { return bits_of(width) == min_fixed_bits; });
    if (group.empty()) continue;
    for (const Width& width : group) bits_of(width) = narrower(bits_of(width));
    if (try_widths(widths)) {
      groups.push_back(std::move(group));
    } else if (group.size() > 1) {
      const auto middle = group.begin() + std::ssize(group) / 2;
      groups.emplace_back(group.begin(), middle);
      groups.emplace_back(middle, group.end());
    }
  }
  return best;
}

}  // namespace bnnopt
