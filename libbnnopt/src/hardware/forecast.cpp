#include "bnnopt/hardware/forecast.hpp"

#include <algorithm>
#include <utility>

#include "bnnopt/ir/verify.hpp"
#include "bnnopt/passes/fold.hpp"
#include "hardware/costs.hpp"
#include "hardware/plan_search.hpp"

namespace bnnopt {

Forecast forecast(Model model, const PlanOptions& plan, const QuantizeOptions& widths) {
  constexpr double usual_range = 8;
  verify(model);
  model = fold_temperature(fold_batch_norm(std::move(model)));
  const std::vector<double> ranges(model.graph.size(), usual_range);
  return forecast(quantize(model, choose_formats(model.graph, ranges, widths)), plan);
}

Forecast forecast(fixed::Network network, const PlanOptions& plan) {
  PlanSearch search(std::move(network), plan, Effort::quick);
  const Plan smallest = search.smallest();
  const std::optional<Plan> fastest = search.fastest();
  const Plan& chosen = fastest ? *fastest : smallest;
  Forecast result{.engines = chosen.engines, .estimate = estimate(chosen)};
  const auto count_share = [&](std::int64_t used, std::int64_t limit) {
    result.load = std::max(result.load,
                           static_cast<double>(used) / std::max(static_cast<double>(limit), 0.5));
  };
  const Resources least = total_resources(smallest);
  for (const ResourceKind& kind : resource_kinds)
    count_share(least.*kind.amount, smallest.budget.*kind.amount);
  if (fastest) {
    // It may fit by trading one resource for another.
    result.load = std::min(result.load, 1.0);
    if (plan.max_latency_cycles)
      count_share(result.estimate.latency_cycles, *plan.max_latency_cycles);
  }
  result.fits = result.load <= 1;
  return result;
}

}  // namespace bnnopt
