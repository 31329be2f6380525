#include "hill_climber.hpp"

#include <algorithm>
#include <bnnopt/plugin/descriptor.hpp>
#include <bnnopt/search/optimizer.hpp>
#include <optional>
#include <set>
#include <utility>

using namespace bnnopt;

namespace {

class HillClimber final : public Optimizer {
 public:
  explicit HillClimber(OptimizerSetup setup) : setup_(std::move(setup)) {}

  Proposal ask() override {
    // A resumed study tells a new optimizer its past, so the steps must follow from that alone.
    Random random(setup_.seed, seen_.size());
    std::vector<double> position(setup_.space.size(), 0.5);
    if (best_) position = setup_.space.position_of(best_->params);
    NamedValues params;
    for (int steps = 0; steps < 100; ++steps) {
      for (double& part : position) part = std::clamp(part + 0.2 * random.normal(), 0.0, 1.0);
      params = setup_.space.params_at(position);
      if (!seen_.contains(params)) break;
    }
    return {params, "climb"};
  }

  void tell(const Trial& trial) override {
    seen_.insert(trial.params);
    if (trial.state != TrialState::complete) return;
    if (!best_ || setup_.objective.prefers(trial.metrics, best_->metrics)) best_ = trial;
  }

 private:
  OptimizerSetup setup_;
  std::set<NamedValues> seen_;
  std::optional<Trial> best_;
};

}  // namespace

void register_hill_climber(Registry& registry) {
  registry.optimizers.add("hill-climber", [](const OptimizerSetup& setup) {
    return std::make_unique<HillClimber>(setup);
  });
}

BNNOPT_PLUGIN("hill-climber", register_hill_climber)
