#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <string>
#include <vector>

#include "bnnopt/flow/explore.hpp"
#include "bnnopt/flow/load.hpp"
#include "bnnopt/plugin/loader.hpp"

namespace bnnopt::bench {

/// A network and its data, as the program would load them.
struct Job {
  Job(const std::string& network_name, const std::string& source)
      : labels{{"network", network_name}, {"data", source}} {
    load_plugins(registry);
    const Data data = load_data(registry, source);
    network = load_network(network_name, data);
    splits = make_splits(data);
  }

  /// Runs or resumes a study, with a line for each run on standard error.
  [[nodiscard]] ExploreSummary search(ExploreOptions options) const {
    options.labels = labels;
    // So that a study repeats.
    options.workers = 1;
    options.on_result = [](const DesignResult& run) {
      fmt::print(stderr, "{} {}: {:.2f}% at {} flop\n", run.finalist ? "finalist" : "trial",
                 run.number, 100 * run.validation.accuracy, run.validation.flop);
    };
    return explore(registry, network, splits, options);
  }

  std::map<std::string, std::string> labels;
  Registry registry;
  Model network;
  Splits splits;
};

inline int run_main(int argc, char** argv, void (*run)(const std::vector<std::string>& args)) {
  try {
    run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}

}  // namespace bnnopt::bench
