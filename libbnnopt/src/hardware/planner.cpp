#include "bnnopt/hardware/planner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/hardware/estimate.hpp"
#include "bnnopt/hardware/head.hpp"
#include "hardware/divide_up.hpp"
#include "hardware/plan_search.hpp"
#include "hardware/timing.hpp"
#include "hardware/wiring.hpp"

namespace bnnopt {

namespace {

[[noreturn]] void refuse_size(const Plan& plan) {
  const Estimate smallest = estimate(plan);
  std::vector<std::string> needs;
  std::vector<std::string> remedies;
  for (const ResourceKind& kind : resource_kinds) {
    const std::int64_t amount = smallest.resources.*kind.amount;
    if (amount <= plan.budget.*kind.amount) continue;
    const auto amount_in = [&](const StageEstimate& stage) { return stage.resources.*kind.amount; };
    const auto largest = std::ranges::max_element(smallest.stages, {}, amount_in);
    needs.push_back(fmt::format("{} {} ({} in '{}') of a budget of {}", amount, kind.plural,
                                amount_in(*largest), largest->name, plan.budget.*kind.amount));
    if (amount <= plan.device.resources.*kind.amount)
      remedies.push_back(fmt::format("max-{} to {}", kind.key, amount));
  }
  throw Error(fmt::format(
      "the model does not fit: one lean design for it needs {}; {}{}fewer bits, or a model that is "
      "narrower or pruned more",
      fmt::join(needs, " and "),
      remedies.size() == needs.size()
          ? fmt::format("raise {}, or use ", fmt::join(remedies, " and "))
          : "use a larger device, ",
      plan.engines > 1 ? "fewer engines, " : ""));
}

void require_latency(const Plan& fastest, std::int64_t limit) {
  if (timeline_of(fastest).latency <= limit) return;
  const Estimate best = estimate(fastest);
  throw Error(fmt::format(
      "the model cannot meet a latency of {0} cycles: its fastest design within the budget takes "
      "{1}, and '{2}' alone is busy for {3}; raise max-latency to {1}, raise the budget, or use a "
      "model that is narrower or pruned more",
      limit, best.latency_cycles, best.bottleneck().name, best.bottleneck().busy_cycles));
}

}  // namespace

Resources PlanOptions::budget() const {
  const Resources& all = device.resources;
  return {max_dsp.value_or(all.dsp / 2), max_lut.value_or(all.lut / 2), max_ff.value_or(all.ff / 2),
          max_bram18.value_or(all.bram18 / 2)};
}

void validate(const PlanOptions& options, int exits) {
  validate(options.device);
  head::require_range(1, options.samples);
  const int most = std::min(divide_up(options.samples, exits), max_engines);
  if (options.engines && (*options.engines < 1 || *options.engines > most)) {
    throw Error(fmt::format("engines is {}; use 1 to {} for {} samples", *options.engines, most,
                            options.samples));
  }
  const Resources& device = options.device.resources;
  const Resources budget = options.budget();
  for (const ResourceKind& kind : resource_kinds) {
    if (budget.*kind.amount < 0 || budget.*kind.amount > device.*kind.amount) {
      throw Error(fmt::format("max-{} is {}; use 0 to {}, the {} of the {}", kind.key,
                              budget.*kind.amount, device.*kind.amount, kind.plural,
                              options.device.name));
    }
  }
  if (const std::int64_t limit = options.max_latency_cycles.value_or(1); limit < 1)
    throw Error(fmt::format("max-latency is {}; give a number of cycles", limit));
}

Plan with_engines(Plan plan, int engines, int samples) {
  validate({.engines = engines, .samples = samples}, plan.network.exits());
  plan.engines = engines;
  plan.samples = samples;
  wire(plan);
  size_fifos(plan);
  return plan;
}

Plan make_plan(fixed::Network network, const PlanOptions& options) {
  PlanSearch search(std::move(network), options, Effort::full);
  std::optional<Plan> fastest = search.fastest();
  if (!fastest) refuse_size(search.smallest());
  if (!options.max_latency_cycles) return std::move(*fastest);
  Plan plan = search.smallest_within(*options.max_latency_cycles);
  require_latency(plan, *options.max_latency_cycles);
  return plan;
}

}  // namespace bnnopt
