#include "quality.hpp"

#include <algorithm>
#include <cmath>

#include "bnnopt/search/hypervolume.hpp"

namespace bnnopt::bench {

double quality(const Problem& problem, std::span<const Trial> trials) {
  const Objective& objective = problem.objective;
  double best = 0;
  std::vector<std::vector<double>> gains;
  for (const Trial& trial : trials) {
    const NamedValues metrics = problem.metrics(trial.params);
    if (metrics.empty() || objective.violation(metrics) > 0) continue;
    best = std::max(best, objective.score(metrics));
    gains.push_back(objective.gains(metrics));
  }
  if (!objective.whole_front) return best;
  // No gain reaches 2, so what is not open in that cube is dominated.
  const int axes = static_cast<int>(objective.terms.size());
  return std::pow(2, axes) - OpenRegion(axes, gains).improvement(std::vector<double>(axes, 2));
}

std::vector<Trial> hill_climb(const Problem& problem, int count, Seed seed) {
  Random random(seed);
  std::vector<Trial> trials;
  Trial best;
  for (int number = 0; number < count; ++number) {
    std::vector<double> point(problem.space.size());
    if (number % 2 == 0 || best.metrics.empty()) {
      for (double& position : point) position = random.uniform();
    } else {
      point = problem.space.position_of(best.params);
      const double reach = 0.3 * std::pow(0.001, random.uniform());
      for (double& position : point) position += reach * random.normal();
    }
    Trial& trial = trials.emplace_back(Trial{number, {}, problem.space.params_at(point)});
    problem.run(trial, random);
    if (trial.metrics.empty()) continue;
    if (best.metrics.empty() || problem.objective.prefers(trial.metrics, best.metrics))
      best = trial;
  }
  return trials;
}

double best_score(Problem problem) {
  problem.noise.clear();
  double best = 0;
  for (Seed seed = 0; seed < 20; ++seed) {
    best = std::max(best, quality(problem, hill_climb(problem, 10'000, seed)));
  }
  return best;
}

}  // namespace bnnopt::bench
