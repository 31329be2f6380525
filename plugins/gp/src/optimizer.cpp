#include "bnnopt/search/optimizer.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "acquisition.hpp"
#include "bnnopt/plugins/gp.hpp"
#include "sobol.hpp"
#include "surrogate.hpp"

namespace bnnopt::gp {

namespace {

constexpr int spread_candidates = 384;
constexpr int nearby_candidates = 128;
// After this many the start is left to the models, which can tell where points are accepted.
constexpr int max_blind_rejections = 3;
// On the classifier's scale from -1 to 1: success is twice as likely as failure.
constexpr double least_success = 1.0 / 3;

// Fitted to a step between success and failure, length scales would shrink until a failure said
// nothing about its neighbours. So they are fixed, and the step is put down to noise.
GaussianProcess classifier(const Samples& labels) {
  const std::size_t axes = labels.points.front().size();
  Hyperparameters logs(axes, std::log(0.3 * std::sqrt(static_cast<double>(axes))));
  logs.insert(logs.end(), {std::log(1), std::log(0.2)});
  return {labels, logs};
}

// Believing its own predictions takes away the model's curiosity about those points.
Samples predicted(const GaussianProcess& model, std::vector<Point> points) {
  std::vector<double> values(points.size());
  std::ranges::transform(points, values.begin(), [&](const Point& at) { return model.mean(at); });
  return {std::move(points), std::move(values)};
}

class GpOptimizer final : public Optimizer {
 public:
  explicit GpOptimizer(OptimizerSetup setup)
      : setup_(std::move(setup)),
        gains_(setup_.objective.whole_front
                   ? std::vector(setup_.objective.terms.size(), Surrogate(compress_negative))
                   : std::vector{Surrogate(compress_poor)}),
        margins_(setup_.objective.constraints.size(), Surrogate(compress_large)) {}

  Proposal ask() override {
    const bool starting = std::ssize(scored_) + failures_ < std::max(2 * setup_.space.size(), 5);
    if (starting && rejections_in_a_row_ < max_blind_rejections) return {quasi_random(), "start"};
    try {
      return {first_new(safest_first(rank_proposals(acquisition(), setup_.space, candidates()))),
              "model"};
    } catch (const Singular&) {
      return {quasi_random(), "fallback"};
    }
  }

  void tell(const Trial& trial) override {
    const Point point = setup_.space.position_of(trial.params);
    seen_.insert(point);
    if (trial.state == TrialState::pending) {
      pending_[trial.number] = point;
      return;
    }
    pending_.erase(trial.number);
    const bool rejected = trial.state == TrialState::rejected;
    const bool failed = trial.state == TrialState::failed || trial.metrics.empty();
    rejections_in_a_row_ = rejected ? rejections_in_a_row_ + 1 : 0;
    failures_ += failed && !rejected ? 1 : 0;
    successes_.points.push_back(point);
    successes_.values.push_back(failed ? -1 : 1);
    if (failed) {
      unscored_.push_back(point);
    } else {
      learn(point, trial.metrics);
    }
  }

 private:
  // A rejected trial has only some of the metrics.
  void learn(const Point& point, const NamedValues& metrics) {
    const Objective& objective = setup_.objective;
    const auto is_known = [&](const auto& part) { return metrics.contains(part.metric); };
    for (std::size_t index = 0; index < margins_.size(); ++index) {
      const Constraint& constraint = objective.constraints[index];
      if (is_known(constraint)) margins_[index].add(point, constraint.margin(metrics));
    }
    if (!std::ranges::all_of(objective.terms, is_known) ||
        !std::ranges::all_of(objective.constraints, is_known)) {
      unscored_.push_back(point);
      return;
    }
    const std::vector<double> gains =
        objective.whole_front ? objective.gains(metrics) : std::vector{objective.score(metrics)};
    for (std::size_t index = 0; index < gains.size(); ++index)
      gains_[index].add(point, gains[index]);
    scored_.push_back(metrics);
    if (objective.violation(metrics) == 0) feasible_.push_back(point);
  }

  // Models that are positive where a limit is met, or where trials succeed.
  std::vector<GaussianProcess> limits() {
    std::vector<GaussianProcess> models;
    for (Surrogate& margin : margins_) {
      if (!margin.samples().values.empty()) models.push_back(margin.model());
    }
    if (has_failures()) models.push_back(classifier(successes_));
    return models;
  }

  // Until something is feasible there is nothing to improve on, and only feasibility counts.
  Acquisition acquisition() {
    std::vector<Point> running;
    running.reserve(pending_.size());
    for (const auto& [number, point] : pending_) running.push_back(point);
    // A running trial that is expected to miss a limit must not set the mark for the others.
    std::vector<Point> hopeful = running;
    Acquisition result;
    for (GaussianProcess& limit : limits()) {
      std::erase_if(hopeful, [&](const Point& point) { return limit.mean(point) < 0; });
      Samples outcomes = predicted(limit, running);
      // While only feasibility counts, they are taken to miss, or all would go to one place.
      if (feasible_.empty()) {
        for (double& margin : outcomes.values) margin = std::min(margin, -1.0);
      }
      limit.add(outcomes);
      result.require(std::move(limit));
    }
    if (feasible_.empty()) return result;

    // What is reached is judged by the models, since the luckiest of noisy values is hard to beat.
    hopeful.insert(hopeful.begin(), feasible_.begin(), feasible_.end());
    std::vector<GaussianProcess> models;
    std::vector<Point> reached(hopeful.size());
    for (Surrogate& gain : gains_) {
      GaussianProcess& model = models.emplace_back(gain.model());
      auto next = reached.begin();
      for (const Point& point : hopeful) (next++)->push_back(model.mean(point));
      model.add(predicted(model, unscored_));
      model.add(predicted(model, running));
    }
    if (setup_.objective.whole_front) {
      result.extend(std::move(models), reached, ceiling());
    } else {
      result.improve(std::move(models.front()), std::ranges::max(reached).front());
    }
    return result;
  }

  // A normal model expects gains past any bound, such as an error below 0, and would spend the
  // search on them. A term's `best` counts as its bound until a trial has passed it.
  [[nodiscard]] Point ceiling() const {
    Point ceiling(gains_.size());
    std::ranges::transform(gains_, ceiling.begin(), [](const Surrogate& gain) {
      return std::max(2 * std::ranges::max(gain.samples().values) - 1, 1.0);
    });
    return ceiling;
  }

  [[nodiscard]] bool has_failures() const { return std::ranges::count(successes_.values, -1) > 0; }

  // Expected improvement spans so many orders of magnitude that, by its weight alone, an almost
  // certain failure would still beat a place that is well explored.
  [[nodiscard]] std::vector<Point> safest_first(std::vector<Point> points) const {
    if (!has_failures()) return points;
    const GaussianProcess model = classifier(successes_);
    std::vector<Point> safe = points;
    std::erase_if(safe, [&](const Point& point) { return model.mean(point) < least_success; });
    safe.insert(safe.end(), points.begin(), points.end());
    return safe;
  }

  [[nodiscard]] int told() const {
    return static_cast<int>(successes_.values.size() + pending_.size());
  }

  // Positions in `scored_`: the front if that is sought, else the best point or the nearest miss.
  [[nodiscard]] std::vector<int> leaders() const {
    const Objective& objective = setup_.objective;
    if (scored_.empty()) return {};
    if (objective.whole_front && !feasible_.empty()) return objective.pareto_front(scored_);
    return {objective.best_of(scored_)};
  }

  // Points all over the cube, and points at many distances from the leaders.
  [[nodiscard]] std::vector<Point> candidates() const {
    const Seed seed = derive_seed(setup_.seed, "candidates", told());
    std::vector<Point> points = sobol_points(setup_.space.size(), spread_candidates, seed);
    Random random(seed, 1);
    const std::vector<int> centres = leaders();
    for (int index = 0; index < nearby_candidates && !centres.empty(); ++index) {
      const Point& centre = gains_.front().samples().points[centres[index % centres.size()]];
      const double reach = 0.3 * std::pow(0.02, random.uniform());
      for (double& position : points.emplace_back(centre)) {
        position = std::clamp(position + reach * random.normal(), 0.0, 1.0);
      }
    }
    return points;
  }

  [[nodiscard]] NamedValues quasi_random() const {
    return first_new(sobol_points(setup_.space.size(), told() + spread_candidates,
                                  derive_seed(setup_.seed, "start")));
  }

  [[nodiscard]] NamedValues first_new(const std::vector<Point>& points) const {
    const auto found = std::ranges::find_if(
        points, [&](const Point& point) { return !seen_.contains(snapped(setup_.space, point)); });
    return setup_.space.params_at(found == points.end() ? points.front() : *found);
  }

  OptimizerSetup setup_;
  /// Of the score or, for a whole front, of each term.
  std::vector<Surrogate> gains_;
  /// One per constraint.
  std::vector<Surrogate> margins_;
  /// 1 for each trial that ended with metrics, and -1 for each without.
  Samples successes_;
  std::set<Point> seen_;
  std::map<int, Point> pending_;
  std::vector<Point> feasible_;
  std::vector<Point> unscored_;
  /// The metrics of the points in `gains_`.
  std::vector<NamedValues> scored_;
  int failures_ = 0;
  int rejections_in_a_row_ = 0;
};

}  // namespace

}  // namespace bnnopt::gp

void bnnopt::register_gp(Registry& registry) {
  registry.optimizers.add("gp", [](const OptimizerSetup& setup) {
    validate(setup.space);
    validate(setup.objective);
    return std::make_unique<gp::GpOptimizer>(setup);
  });
}
