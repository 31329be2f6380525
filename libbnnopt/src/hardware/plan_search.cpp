#include "hardware/plan_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "bnnopt/hardware/head.hpp"
#include "hardware/channels.hpp"
#include "hardware/costs.hpp"
#include "hardware/divide_up.hpp"
#include "hardware/timing.hpp"
#include "hardware/wiring.hpp"

namespace bnnopt {

namespace {

// About a device's own proportions.
constexpr Prices usual_prices{120, 150};
// By how much, try after try, the price of a resource that runs out is raised.
constexpr std::array markups{8.0, 4.0, 2.5, 1.7, 1.3, 1.15, 1.07};
constexpr double unhurried = 1e18;
constexpr double latency_tolerance = 1.02;

// The fewest engines for each number of rounds, thinned out where there are many.
std::vector<int> engine_counts(const fixed::Network& network, const PlanOptions& options) {
  head::require_range(network.classes(), options.samples);
  validate(options, network.exits());
  if (options.engines) return {*options.engines};
  const int passes = divide_up(options.samples, network.exits());
  const int most = std::min(passes, max_engines);
  std::vector<int> counts{1};
  for (int engines = 2; engines <= most; ++engines) {
    const bool saves_a_round = divide_up(passes, engines) < divide_up(passes, counts.back());
    if (saves_a_round && (engines * 4 >= counts.back() * 5 || engines == most))
      counts.push_back(engines);
  }
  return counts;
}

// Builds `excess` multipliers from LUTs, the narrowest first, as far as that is allowed.
void move_to_luts(Plan& plan, std::int64_t excess, LutMultipliers allowed) {
  std::vector<std::pair<std::int64_t, int>> layers;
  for (int id = 0; id < plan.network.size(); ++id) {
    if (const auto luts = luts_per_multiplier(plan.network, plan.network.layers[id], allowed))
      layers.emplace_back(*luts, id);
  }
  std::ranges::sort(layers);
  for (const auto& [luts, id] : layers) {
    if (excess <= 0) return;
    const int copies = plan.network.layers[id].stochastic ? plan.engines : 1;
    Mapping& mapping = plan.mappings[id];
    mapping.lut_lanes = static_cast<int>(
        std::min<std::int64_t>(std::ssize(mapping.lanes), divide_up(excess, copies)));
    excess -= mapping.lut_lanes * copies;
  }
}

}  // namespace

PlanSearch::PlanSearch(fixed::Network network, const PlanOptions& options, Effort effort)
    : lut_multipliers_(options.lut_multipliers),
      effort_(effort),
      engine_counts_(engine_counts(network, options)),
      plan_{.network = arrange_channels(std::move(network)),
            .device = options.device,
            .budget = options.budget(),
            .samples = options.samples},
      mapper_(plan_.network, lut_multipliers_) {}

Plan PlanSearch::smallest() { return finish(design_for(goal(engine_counts_.front()))); }

std::optional<Plan> PlanSearch::fastest() {
  for (const int engines : engine_counts_) {
    Goal wanted = goal(engines);
    const std::optional<Design> least = fitting(wanted);
    if (!least) continue;
    hurry(wanted, busiest());
    latency_if_fitting(*least, fastest_);
  }
  // What a refusal recommends must be accepted.
  if (candidates_.empty()) latency_if_fitting(design_for(goal(engine_counts_.front())), fastest_);
  if (candidates_.empty()) return {};
  return cheapest_within(fastest_ * latency_tolerance);
}

Plan PlanSearch::smallest_within(std::int64_t latency_cycles) {
  const auto latency = static_cast<double>(latency_cycles);
  for (const int engines : engine_counts_) {
    for (const double haste : {0.03, 0.1, 0.3, 1.0, 3.0}) relax(engines, haste, latency);
  }
  return cheapest_within(latency);
}

Goal PlanSearch::goal(int engines) {
  plan_.engines = engines;
  return {engines, plan_.rounds(), usual_prices, unhurried, 0};
}

PlanSearch::Design PlanSearch::design_for(const Goal& wanted) {
  return {wanted.engines, mapper_.choose(wanted)};
}

std::int64_t PlanSearch::lay_out(const Design& design) {
  plan_.engines = design.engines;
  plan_.mappings.clear();
  for (const Choice& choice : design.layers) plan_.mappings.push_back(choice.mapping());
  wire(plan_);
  const std::int64_t dsp = total_resources(plan_).dsp;
  move_to_luts(plan_, dsp - plan_.budget.dsp, lut_multipliers_);
  return dsp;
}

Plan PlanSearch::finish(const Design& design) {
  lay_out(design);
  size_fifos(plan_);
  return plan_;
}

Plan PlanSearch::cheapest_within(double latency) {
  const auto rank = [&](const Candidate& candidate) {
    return std::pair(std::max(candidate.latency, latency), candidate.price);
  };
  return finish(std::ranges::min_element(candidates_, {}, rank)->design);
}

double PlanSearch::busiest() const {
  std::int64_t cycles = 0;
  for (const Stage& stage : plan_.stages)
    cycles = std::max(cycles, stage_cost(plan_, stage).busy_cycles * plan_.frames_of(stage));
  return static_cast<double>(cycles);
}

// A design for `aim`, laid out, that leaves `reserve` for the depths of its FIFOs. It trades
// resources that run out for those that do not, and keeps the prices that have worked.
std::optional<PlanSearch::Design> PlanSearch::fitting(Goal& aim, const Resources& reserve) {
  const Resources budget = plan_.budget - reserve;
  Goal wanted = aim;
  for (const double markup : markups) {
    Design design = design_for(wanted);
    const bool lacks_dsps = lay_out(design) > budget.dsp;
    const Resources used = total_resources(plan_);
    if (used.fits_in(budget)) {
      aim = wanted;
      return design;
    }
    const double lut_markup = used.lut > budget.lut || used.ff > budget.ff ? markup : 1;
    wanted.prices.dsp *= (lacks_dsps ? markup : 1) / lut_markup;
    wanted.prices.bram18 *= (used.bram18 > budget.bram18 ? markup : 1) / lut_markup;
  }
  return {};
}

// A design that fits becomes a candidate, unless one stage alone shows that it is of no interest.
std::optional<double> PlanSearch::latency_if_fitting(const Design& design, double of_interest) {
  const auto known = std::ranges::find(candidates_, design, &Candidate::design);
  if (known != candidates_.end()) return known->latency;
  lay_out(design);
  if (const double least = busiest(); least > of_interest * latency_tolerance) return least;
  const Resources without_depths = total_resources(plan_);
  const auto latency = static_cast<double>(size_fifos(plan_));
  const Resources resources = total_resources(plan_);
  fifo_depths_ = resources - without_depths;
  if (!resources.fits_in(plan_.budget)) return {};
  candidates_.push_back({design, latency, usual_prices.of(resources)});
  fastest_ = std::min(fastest_, latency);
  return latency;
}

// Bisects for the shortest interval that fits. A longer one leaves more for the stages that others
// wait for, so it goes on with those until the latency has passed its minimum.
void PlanSearch::hurry(Goal wanted, double slowest) {
  const bool is_quick = effort_ == Effort::quick;
  double low = plan_.input_port().words;
  double high = std::min(slowest, fastest_);
  while (high > low * (is_quick ? 1.08 : 1.02)) {
    wanted.interval = std::sqrt(low * high);
    (fitting(wanted) ? high : low) = wanted.interval;
  }
  double best = std::numeric_limits<double>::infinity();
  wanted.interval = high;
  for (int misses = 0;
       misses < (is_quick ? 1 : 3) && wanted.interval <= std::min(slowest, fastest_);
       wanted.interval *= is_quick ? 1.25 : 1.1) {
    const std::optional<double> latency = spend_the_rest(wanted);
    if (!latency) continue;
    misses = *latency < best ? 0 : misses + 1;
    best = std::min(best, *latency);
  }
}

// Bisects for the most haste that fits, and gives the latency of that design.
std::optional<double> PlanSearch::spend_the_rest(Goal wanted) {
  std::vector<Design> designs;
  if (auto design = fitting(wanted)) designs.push_back(std::move(*design));
  const double wealth = wanted.prices.of(total_resources(plan_));
  double low = wealth / 1000;
  for (double high = wealth * 30; high > low * (effort_ == Effort::quick ? 2 : 1.1);) {
    Goal hastier = wanted;
    hastier.haste = std::sqrt(low * high);
    std::optional<Design> design = fitting(hastier, fifo_depths_);
    (design ? low : high) = hastier.haste;
    if (design) designs.push_back(std::move(*design));
  }
  for (; !designs.empty(); designs.pop_back()) {
    if (const auto latency = latency_if_fitting(designs.back(), fastest_)) return latency;
  }
  return {};
}

// Bisects for the longest interval that meets `latency`.
void PlanSearch::relax(int engines, double haste, double latency) {
  Goal wanted = goal(engines);
  wanted.interval = latency;
  if (!fitting(wanted)) return;
  wanted.haste = haste * usual_prices.of(total_resources(plan_));
  double low = std::max<double>(plan_.input_port().words, latency / 16);
  for (double high = latency; high > low * 1.02;) {
    const std::optional<Design> design = fitting(wanted);
    const std::optional<double> reached =
        design ? latency_if_fitting(*design, latency) : std::nullopt;
    (reached > latency ? high : low) = wanted.interval;
    wanted.interval = std::sqrt(low * high);
  }
}

}  // namespace bnnopt
