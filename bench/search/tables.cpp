// Sets searches beside HEART'25's tables, as Markdown. Run it again to resume a study.

#include <algorithm>
#include <array>
#include <span>

#include "../job.hpp"
#include "bnnopt/flow/report.hpp"

namespace bnnopt::bench {

namespace {

// One of HEART'25's designs. Accuracy and ECE are in percent.
struct Row {
  const char* name;
  double prune;
  double scale;
  double dropout;
  int bayes_layers;
  double ece;
  double ape;
  double accuracy;
  double flop;
};

struct Table {
  std::vector<Row> rows;
  double minutes;
  double paper_floor;
};

Table table_of(const std::string& network) {
  if (network == "lenet5") {
    return {{{"Opt-Confidence", .35, .95, .15, 1, 0.55, 0.5718, 99.07, 28.2e6},
             {"Opt-Uncertainty", .95, .70, .05, 3, 0.95, 1.124, 97.76, 1.26e6},
             {"Opt-Accuracy", .65, .95, .05, 1, 0.56, 0.4013, 99.10, 15.2e6},
             {"Opt-Efficiency", .95, .60, .30, 1, 1.53, 0.8458, 96.51, 0.96e6},
             {"Balance-Top1", .95, .70, .05, 3, 0.95, 1.124, 97.76, 1.26e6},
             {"Balance-Top2", .95, .85, .05, 1, 0.82, 0.9247, 98.14, 1.77e6},
             {"Balance-Top3", .95, .95, .05, 3, 0.89, 0.9195, 98.11, 2.17e6}},
            30,
            0.95};
  }
  if (network != "resnet18") throw Error("the paper has tables for lenet5 and resnet18");
  return {{{"Opt-Confidence", .85, .80, .15, 1, 7.47, 0.2638, 87.61, 10.6e8},
           {"Opt-Uncertainty", .80, .60, .05, 3, 7.64, 1.6464, 88.07, 7.87e8},
           {"Opt-Accuracy", .05, .30, .40, 2, 8.81, 0.4711, 88.68, 9.41e8},
           {"Opt-Efficiency", .95, .45, .05, 3, 7.92, 1.1512, 86.03, 1.07e8},
           {"Balance-Top1", .95, .60, .05, 3, 7.65, 1.5959, 87.03, 1.97e8},
           {"Balance-Top3", .80, .55, .05, 3, 7.50, 1.5908, 88.17, 6.68e8}},
          100,
          0.85};
}

Row row_of(const char* name, const DesignResult& result) {
  const Design& design = result.design;
  if (!result.test) throw Error("the data has no test images");
  const Metrics& test = *result.test;
  return {name,
          design.prune,
          design.scale,
          design.dropout.value_or(0),
          design.bayes_layers.value_or(0),
          100 * test.ece,
          test.ape,
          100 * test.accuracy,
          static_cast<double>(test.flop)};
}

void print_head(std::string_view last) {
  fmt::print("| Row | From | βp | βs | p | B | Accuracy % | ECE % | aPE | MFLOP | {} |\n", last);
  fmt::print("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|---|\n");
}

void print(const Row& row, std::string_view source, std::string_view last) {
  fmt::print("| {} | {} | {:g} | {:g} | {:g} | {} | {:.2f} | {:.2f} | {:.3f} | {:.4g} | {} |\n",
             row.name, source, row.prune, row.scale, row.dropout, row.bayes_layers, row.accuracy,
             row.ece, row.ape, row.flop / 1e6, last);
}

// How far `ours` falls short of `row` in accuracy, ECE and aPE, as shares of the row's figures.
std::array<double, 3> shortfalls(const Row& ours, const Row& row) {
  return {(row.accuracy - ours.accuracy - 1e-9) / (100 - row.accuracy), ours.ece / row.ece - 1,
          1 - ours.ape / row.ape};
}

// The design within half of the row's flop that beats it by the most, or misses it by the least.
void print_challenger(const Row& row, const ExploreSummary& study) {
  const std::string source = "seed " + study.settings.at("seed");
  std::vector<Row> cheap;
  for (const DesignResult& result : study.front) {
    if (const Row ours = row_of("", result); ours.flop <= row.flop / 2) cheap.push_back(ours);
  }
  if (cheap.empty()) return fmt::print("| | {} | | | | | | | | | misses flop |\n", source);
  const Row best = std::ranges::min(
      cheap, {}, [&](const Row& ours) { return std::ranges::max(shortfalls(ours, row)); });
  std::string missed;
  for (int index = 0; const char* metric : {"accuracy", "ECE", "aPE"}) {
    if (shortfalls(best, row).at(index++) > 0)
      missed += (missed.empty() ? "misses " : ", ") + std::string(metric);
  }
  print(best, source, missed.empty() ? "**beats it**" : missed);
}

void print_study(const ExploreSummary& study) {
  fmt::print(
      "Seed {}: {} trials ({} stopped early) and {} finalists in {:.1f} minutes on {} thread(s), "
      "from a baseline of {:.2f}% at scale {}. The front has {} designs.\n\n",
      study.settings.at("seed"), study.trials.size(),
      std::ranges::count(study.trials, true, &DesignResult::stopped_early), study.finalists.size(),
      study.seconds / 60, study.settings.at("threads"), 100 * study.baseline.accuracy,
      study.baseline_scale, study.front.size());
}

void compare_fronts(const Table& table, std::span<const ExploreSummary> studies) {
  print_head("At half the FLOP");
  for (const Row& row : table.rows) {
    // One design may have two names.
    if (std::ranges::find(table.rows, row.flop, &Row::flop)->name != row.name) continue;
    print(row, "HEART'25", "");
    for (const ExploreSummary& study : studies) print_challenger(row, study);
  }
}

void compare_winners(const Table& table, const ExploreSummary& study) {
  print_head("Trial");
  const std::vector<Winner> winners = named_winners(study);
  for (const Row& row : table.rows) {
    print(row, "HEART'25", "");
    for (const auto& [name, result] : winners) {
      if (name == row.name) print(row_of("", result), "bnnopt", std::to_string(result.number));
    }
  }
}

void run(const std::vector<std::string>& args) {
  const bool is_paper = args.size() == 7 && args[0] == "paper";
  if (!is_paper && (args.size() < 6 || args[0] != "front")) {
    throw Error(
        "usage: bench_tables front NETWORK DATA FOLDER THREADS SEED...\n"
        "       bench_tables paper NETWORK DATA FOLDER THREADS TRIALS EPOCHS");
  }
  const Table table = table_of(args[1]);
  const Job job(args[1], args[2]);
  ExploreOptions options = explore_options(is_paper ? Preset::paper : Preset::standard);
  options.training.execution.threads = std::stoi(args[4]);
  const auto search = [&](const std::string& name) {
    options.folder = std::filesystem::path(args[3]) / (args[1] + "-" + name);
    ExploreSummary study = job.search(options);
    static_cast<void>(write_report(job.registry, options.folder, study));
    print_study(study);
    return study;
  };

  if (is_paper) {
    options.goal.limits.min_accuracy = table.paper_floor;
    // The default cap would rule out the paper's dearest winners.
    options.goal.default_cap = false;
    options.trials = std::stoi(args[5]);
    options.training.recipe.epochs = std::stod(args[6]);
    compare_winners(table, search("paper"));
    return;
  }
  options.goal = {.strategy = Strategy::pareto, .cost = CostMetric::flop};
  options.minutes = table.minutes;
  std::vector<ExploreSummary> studies;
  for (const std::string& seed : std::span(args).subspan(5)) {
    options.training.seed = std::stoull(seed);
    studies.push_back(search(seed));
  }
  compare_fronts(table, studies);
}

}  // namespace

}  // namespace bnnopt::bench

int main(int argc, char** argv) { return bnnopt::bench::run_main(argc, argv, bnnopt::bench::run); }
