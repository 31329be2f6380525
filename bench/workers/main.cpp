// Searches on a simulated cluster, with the real loop, journal and optimizers. Each trial syncs the
// journal twice, so point TMPDIR at a folder in memory.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <numeric>

#include "../job.hpp"
#include "bnnopt/base/temporary_folder.hpp"
#include "bnnopt/plugins/gp.hpp"
#include "bnnopt/plugins/samplers.hpp"
#include "bnnopt/search/optimize.hpp"
#include "cluster.hpp"
#include "quality.hpp"

namespace bnnopt::bench {

namespace {

constexpr std::array worker_counts{1, 8, 64, 256};
constexpr std::array trial_counts{32, 64, 128, 256, 512, 1024};
constexpr int resumed_trials = 2000;

struct Run {
  /// Those that ran, in the order in which they ended.
  std::vector<Trial> trials;
  std::vector<double> end_times;
  std::vector<double> start_seconds;
};

// Resumes a study that holds `history`.
Run simulate(const Problem& problem, const std::string& method, int workers, int trials, Seed seed,
             std::span<const Trial> history = {}) {
  Registry registry;
  register_gp(registry);
  register_samplers(registry);
  const OptimizerSetup setup{problem.space, problem.objective, seed};
  const TemporaryFolder folder;
  {
    Study earlier(folder.path(), {});
    earlier.define(setup);
    for (const Trial& trial : history) {
      earlier.record({.number = trial.number, .params = trial.params});
      if (trial.state != TrialState::pending) earlier.record(trial);
    }
  }
  SimulatedCluster cluster(problem, workers, seed);
  Study study(folder.path(), {});
  optimize(study, *registry.optimizers.get(method)(setup), cluster, {.trials = trials});
  Run run{study.ended(), cluster.end_times(), cluster.start_seconds()};
  std::erase_if(run.trials, [](const Trial& trial) { return trial.state == TrialState::rejected; });
  return run;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

double median_of(const std::vector<Run>& runs, const auto& measure) {
  std::vector<double> values(runs.size());
  std::ranges::transform(runs, values.begin(), measure);
  return median(values);
}

// The first `count` to start are those that a budget of `count` would have run.
double quality_after(const Problem& problem, Run run, int count) {
  std::erase_if(run.trials, [&](const Trial& trial) { return trial.number >= count; });
  return quality(problem, run.trials);
}

double time_to_reach(const Problem& problem, const Run& run, double target) {
  const auto reaching = std::ranges::partition_point(run.trials, [&](const Trial& last) {
    return quality(problem, {run.trials.data(), &last + 1}) < target;
  });
  return reaching == run.trials.end() ? INFINITY : run.end_times[reaching - run.trials.begin()];
}

void print_quality(const Problem& problem, int seeds, int most_trials) {
  const bool is_front = problem.objective.whole_front;
  const double best = is_front ? 0 : best_score(problem);
  // The first figure of all: what one worker reaches in the fewest trials.
  std::optional<double> target;
  const auto print_row = [&](const std::string& method, int workers) {
    const int trials = std::min(std::max(4 * workers, 256), most_trials);
    std::vector<Run> runs(seeds);
    for (int index = 0; index < seeds; ++index) {
      runs[index] = simulate(problem, method, workers, trials, index);
    }
    std::vector<std::string> cells;
    for (const int count : trial_counts) {
      std::string& cell = cells.emplace_back();
      if (count > trials) continue;
      const double reached =
          median_of(runs, [&](const Run& run) { return quality_after(problem, run, count); });
      if (!target) target = reached;
      cell = fmt::format("{:.4f}", is_front ? reached : best - reached);
    }
    const double time = median_of(
        runs, [&](const Run& run) { return time_to_reach(problem, run, target.value_or(0)); });
    fmt::print("| {} | {} | {} | {} | {} |\n", problem.name, method, workers,
               fmt::join(cells, " | "), std::isinf(time) ? "never" : fmt::format("{:.1f}", time));
    std::fflush(stdout);
  };
  for (const int workers : worker_counts) print_row("gp", workers);
  print_row("random", worker_counts.back());
}

void print_times(const Problem& problem, int pending, int count) {
  std::vector<Trial> history = hill_climb(problem, resumed_trials + pending, 0);
  for (Trial& trial : std::span(history).last(pending)) trial.state = TrialState::pending;
  const int trials = resumed_trials + pending + 1 + count;
  const std::vector<double> seconds =
      simulate(problem, "gp", pending + 1, trials, 0, history).start_seconds;
  // The pending trials start again before the first proposal does.
  const auto later = seconds.begin() + pending + 1;
  fmt::print("| {} | {} | {:.0f} | {:.0f} | {:.0f} |\n", problem.name, pending,
             1000 * median({later, seconds.end()}), 1000 * *std::max_element(later, seconds.end()),
             1000 * std::accumulate(seconds.begin(), later, 0.0));
  std::fflush(stdout);
}

void run(const std::vector<std::string>& args) {
  const std::array problems{hartmann(), network(false), network(true), sphere()};
  const auto* problem = std::ranges::find(problems, args.size() > 2 ? args[1] : "", &Problem::name);
  const int count = problem == problems.end() ? 0 : std::stoi(args[2]);
  if (count > 0 && args[0] == "quality" && args.size() == 4) {
    fmt::print("| Problem | Method | Workers | {} | Time |\n", fmt::join(trial_counts, " | "));
    fmt::print("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|\n");
    print_quality(*problem, count, std::max(std::stoi(args[3]), trial_counts.front()));
  } else if (count > 0 && args[0] == "proposals" && args.size() == 3) {
    fmt::print("| Problem | Pending | Median ms | Slowest ms | Resuming ms |\n");
    fmt::print("|---|--:|--:|--:|--:|\n");
    for (const int pending : {0, 256}) print_times(*problem, pending, count);
  } else {
    throw Error(
        "usage: bench_workers quality PROBLEM SEEDS TRIALS, or bench_workers proposals PROBLEM "
        "COUNT; "
        "the problems are hartmann, score, front and sphere");
  }
}

}  // namespace

}  // namespace bnnopt::bench

int main(int argc, char** argv) { return bnnopt::bench::run_main(argc, argv, bnnopt::bench::run); }
