// Whether a search's short trials rank designs as long runs from random weights do. It also trains
// each design a second time, since no short run can agree better than two long ones.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../job.hpp"

namespace bnnopt::bench {

namespace {

using Runs = std::vector<Metrics>;

// Centred on 0. Equal values share their mean rank.
std::vector<double> ranks_of(const Runs& runs, double Metrics::* metric) {
  std::vector<double> ranks(runs.size());
  std::ranges::transform(runs, ranks.begin(), [&](const Metrics& one) {
    return static_cast<double>(
        std::ranges::count_if(runs, [&](const auto& run) { return run.*metric < one.*metric; }) -
        std::ranges::count_if(runs, [&](const auto& run) { return run.*metric > one.*metric; }));
  });
  return ranks;
}

double spearman(const Runs& one, const Runs& other, double Metrics::* metric) {
  const auto dot = [](const auto& left, const auto& right) {
    return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
  };
  const std::vector<double> left = ranks_of(one, metric);
  const std::vector<double> right = ranks_of(other, metric);
  return dot(left, right) / std::sqrt(dot(left, left) * dot(right, right));
}

void run(const std::vector<std::string>& args) {
  if (args.size() != 6) {
    throw Error("usage: bench_ranks NETWORK DATA FOLDER THREADS DESIGNS LONG_EPOCHS");
  }
  const Job job(args[0], args[1]);
  // Designs that have learnt nothing would be easy to rank, so the ranges leave them out.
  ExploreOptions options{
      .folder = args[2],
      .goal = {.strategy = Strategy::pareto, .cost = CostMetric::flop},
      .space = {.prune = {0.5, 0.985}, .scale = {0.5, 1}, .dropout = {0.05, 0.3}},
      .trials = std::stoi(args[4]),
      .finalists = 0,
      .optimizer = "random"};
  options.training.execution.threads = std::stoi(args[3]);
  Runs trials;
  std::array<Runs, 2> long_runs;
  TrainOptions training = options.training;
  training.recipe.epochs = std::stod(args[5]);
  for (const DesignResult& trial : job.search(options).trials) {
    if (trial.state != TrialState::complete) continue;
    trials.push_back(trial.validation);
    training.design = trial.design;
    for (Runs& runs : long_runs) {
      ++training.seed;
      runs.push_back(train(job.registry, job.network, job.splits, training).validation);
    }
  }

  fmt::print(
      "| Spearman's ρ over {} designs | Accuracy | NLL | ECE | aPE |\n|---|--:|--:|--:|--:|\n",
      trials.size());
  const auto print = [&](std::string_view name, const Runs& runs) {
    fmt::print("| {} |", name);
    for (const auto metric : {&Metrics::accuracy, &Metrics::nll, &Metrics::ece, &Metrics::ape}) {
      fmt::print(" {:.2f} |", spearman(runs, long_runs[0], metric));
    }
    fmt::print("\n");
  };
  print("A trial against a long run", trials);
  print("Another long run against it", long_runs[1]);
}

}  // namespace

}  // namespace bnnopt::bench

int main(int argc, char** argv) { return bnnopt::bench::run_main(argc, argv, bnnopt::bench::run); }
