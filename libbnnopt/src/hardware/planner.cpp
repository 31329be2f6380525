#include "bnnopt/hardware/planner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "bnnopt/hardware/estimate.hpp"
#include "bnnopt/hardware/head.hpp"
#include "hardware/costs.hpp"
#include "hardware/mapper.hpp"
#include "hardware/timing.hpp"
#include "hardware/wiring.hpp"

namespace bnnopt {

namespace {

// About a device's own proportions.
constexpr Prices usual_prices{120, 150};
// By how much, try after try, the price of a resource that runs out is raised.
constexpr std::array markups{8.0, 4.0, 2.5, 1.7, 1.3, 1.15, 1.07};
constexpr std::array hastes{0.01, 0.03, 0.1, 0.3, 1.0, 3.0};
constexpr double unhurried = 1e18;
constexpr double latency_tolerance = 1.02;
constexpr int max_engines = 64;

struct Kind {
  std::string_view name;
  std::string_view remedy;
  std::int64_t Resources::* amount;
};
constexpr std::array<Kind, 4> kinds{{{"DSPs", "max-dsp", &Resources::dsp},
                                     {"LUTs", "max-lut", &Resources::lut},
                                     {"BRAM18s", "max-bram18", &Resources::bram18},
                                     {"flip-flops", "the device's flip-flops", &Resources::ff}}};

int passes_of(const PlanOptions& options, int exits) { return (options.samples - 1) / exits + 1; }

// The fewest engines for each number of rounds, thinned out where there are many.
std::vector<int> engine_counts(int passes) {
  const int most = std::min(passes, max_engines);
  std::vector<int> counts{1};
  for (int engines = 2; engines <= most; ++engines) {
    const bool saves_a_round = (passes - 1) / engines < (passes - 1) / counts.back();
    if (saves_a_round && (engines * 4 >= counts.back() * 5 || engines == most))
      counts.push_back(engines);
  }
  return counts;
}

Resources budget_of(const PlanOptions& options) {
  const Resources& device = options.device.resources;
  return {options.max_dsp.value_or(device.dsp / 2), options.max_lut.value_or(device.lut / 2),
          device.ff, options.max_bram18.value_or(device.bram18 / 2)};
}

class Planner {
 public:
  Planner(fixed::Network network, const PlanOptions& options)
      : budget_(budget_of(options)),
        plan_{.network = std::move(network), .device = options.device, .samples = options.samples},
        mapper_(plan_.network) {}

  Plan run(const std::vector<int>& engines) && {
    for (const int count : engines) {
      const std::optional<Design> smallest = fitting(goal(count));
      if (!smallest) continue;
      const double slowest = busiest();
      for (const double haste : hastes) search(count, haste, slowest);
      consider(*smallest);
    }
    std::erase_if(candidates_, [&](const Candidate& candidate) {
      return candidate.latency > fastest_ * latency_tolerance;
    });
    if (candidates_.empty()) refuse(engines.front());
    lay_out(std::ranges::min(candidates_, {}, &Candidate::price).design);
    size_fifos(plan_);
    return std::move(plan_);
  }

 private:
  // The number of engines, and each layer's mapping.
  using Design = std::pair<int, std::vector<const Mapping*>>;
  struct Candidate {
    Design design;
    double latency;
    double price;
  };

  Goal goal(int engines) {
    plan_.engines = engines;
    return {engines, plan_.rounds(), usual_prices, unhurried, 0};
  }

  Design design_for(const Goal& wanted) { return {wanted.engines, mapper_.choose(wanted)}; }

  void lay_out(const Design& design) {
    plan_.engines = design.first;
    plan_.mappings.clear();
    for (const Mapping* mapping : design.second) plan_.mappings.push_back(*mapping);
    wire(plan_);
  }

  [[nodiscard]] double busiest() const {
    std::int64_t cycles = 0;
    for (const Stage& stage : plan_.stages) {
      const int frames = stage.engine == Stage::shared ? 1 : plan_.rounds();
      cycles = std::max(cycles, stage_cost(plan_, stage).busy_cycles * frames);
    }
    return static_cast<double>(cycles);
  }

  // A design for `wanted`, laid out, that fits but for the depths of its FIFOs. It trades resources
  // that run out for those that do not.
  std::optional<Design> fitting(Goal wanted) {
    for (const double markup : markups) {
      Design design = design_for(wanted);
      lay_out(design);
      const Resources used = total_resources(plan_);
      if (used.fits_in(budget_)) return design;
      const double lut_markup = used.lut > budget_.lut ? markup : 1;
      wanted.prices.dsp *= (used.dsp > budget_.dsp ? markup : 1) / lut_markup;
      wanted.prices.bram18 *= (used.bram18 > budget_.bram18 ? markup : 1) / lut_markup;
    }
    return {};
  }

  // Bisects for the shortest interval that fits, and lengthens it until the FIFOs fit too.
  void search(int engines, double haste, double slowest) {
    Goal wanted = goal(engines);
    wanted.haste = haste * std::min(usual_prices.dsp * static_cast<double>(budget_.dsp),
                                    static_cast<double>(budget_.lut));
    double low = plan_.streams[plan_.stages.front().outputs[0]].words;
    double high = std::min(slowest, fastest_);
    while (high > low * 1.02) {
      wanted.interval = std::sqrt(low * high);
      (fitting(wanted) ? high : low) = wanted.interval;
    }
    // A longer interval leaves more for the stages that others wait for, so a few are tried.
    wanted.interval = high;
    for (int found = 0; found < 3 && wanted.interval <= std::min(slowest, fastest_);) {
      const std::optional<Design> design = fitting(wanted);
      if (design && consider(*design)) ++found;
      wanted.interval *= 1.15;
    }
  }

  // Whether `design` fits. It becomes a candidate unless it is too slow to matter.
  bool consider(const Design& design) {
    if (std::ranges::count(candidates_, design, &Candidate::design) > 0) return true;
    lay_out(design);
    if (busiest() > fastest_ * latency_tolerance) return true;
    size_fifos(plan_);
    const Resources resources = total_resources(plan_);
    if (!resources.fits_in(budget_)) return false;
    const auto latency = static_cast<double>(latency_of(plan_));
    candidates_.push_back({design, latency, usual_prices.of(resources)});
    fastest_ = std::min(fastest_, latency);
    return true;
  }

  [[noreturn]] void refuse(int engines) {
    lay_out(design_for(goal(engines)));
    size_fifos(plan_);
    const Estimate smallest = estimate(plan_);
    std::vector<std::string> needs;
    std::vector<std::string> remedies;
    for (const Kind& kind : kinds) {
      const std::int64_t amount = smallest.resources.*kind.amount;
      if (amount <= budget_.*kind.amount) continue;
      const auto amount_in = [&](const StageEstimate& stage) {
        return stage.resources.*kind.amount;
      };
      const auto largest = std::ranges::max_element(smallest.stages, {}, amount_in);
      needs.push_back(fmt::format("{} {} ({} in '{}') of a budget of {}", amount, kind.name,
                                  amount_in(*largest), largest->name, budget_.*kind.amount));
      if (amount <= plan_.device.resources.*kind.amount)
        remedies.push_back(fmt::format("{} to {}", kind.remedy, amount));
    }
    throw Error(fmt::format(
        "the model does not fit: its smallest design needs {}; {}use {}a model that is narrower or "
        "pruned more",
        fmt::join(needs, " and "),
        remedies.size() == needs.size() ? fmt::format("raise {}, or ", fmt::join(remedies, " and "))
                                        : "",
        engines > 1 ? "fewer engines or " : ""));
  }

  Resources budget_;
  Plan plan_;
  Mapper mapper_;
  std::vector<Candidate> candidates_;
  double fastest_ = std::numeric_limits<double>::infinity();
};

}  // namespace

void validate(const PlanOptions& options, int exits) {
  head::require_range(1, options.samples);
  const int most = std::min(passes_of(options, exits), max_engines);
  if (options.engines && (*options.engines < 1 || *options.engines > most)) {
    throw Error(fmt::format("engines is {}; use 1 to {} for {} samples", *options.engines, most,
                            options.samples));
  }
  const Resources& device = options.device.resources;
  const Resources budget = budget_of(options);
  for (const Kind& kind : kinds) {
    if (budget.*kind.amount < 0 || budget.*kind.amount > device.*kind.amount) {
      throw Error(fmt::format("{} is {}; use 0 to {}, the {} of the {}", kind.remedy,
                              budget.*kind.amount, device.*kind.amount, kind.name,
                              options.device.name));
    }
  }
  if (!(options.device.clock_ns > 0))
    throw Error(
        fmt::format("the clock period is {} ns; it must be positive", options.device.clock_ns));
}

Plan make_plan(fixed::Network network, const PlanOptions& options) {
  head::require_range(network.classes(), options.samples);
  validate(options, network.exits());
  const std::vector<int> engines = options.engines
                                       ? std::vector{*options.engines}
                                       : engine_counts(passes_of(options, network.exits()));
  return Planner(std::move(network), options).run(engines);
}

}  // namespace bnnopt
