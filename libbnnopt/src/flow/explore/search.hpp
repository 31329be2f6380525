#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bnnopt/flow/explore.hpp"
#include "bnnopt/search/study.hpp"
#include "flow/explore/designs.hpp"
#include "flow/explore/pace.hpp"
#include "flow/explore/runs.hpp"

namespace bnnopt::exploration {

/// Takes a study through its steps. Each step first looks in the study for its result, so resuming
/// is no different from starting.
class Search {
 public:
  Search(const Registry& registry, const Splits& splits, const ExploreOptions& options,
         const Designs& designs, Study& study, const ProgressCallback& progress);

  [[nodiscard]] ExploreSummary run(const Model& network);

 private:
  /// Complete trials, or the finalists' runs that have taken their places.
  struct Candidates {
    std::vector<DesignResult> results;
    std::vector<NamedValues> values;

    void add(DesignResult result, NamedValues measured) {
      results.push_back(std::move(result));
      values.push_back(std::move(measured));
    }
  };

  void plan(const Model& network);
  /// Returns the uncompressed network's validation metrics.
  Metrics train_baseline(const Model& network);
  StopReason run_trials(const Model& parent, const Limits& limits);
  void discard_beaten_models(const Candidates& trials) const;
  /// Returns the designs that may be reported.
  Candidates train_finalists(const Candidates& trials);
  /// Gives up when no more than `spared_seconds` of the time budget are left.
  void train_finalist(const DesignResult& trial, double epochs, double spared_seconds);
  std::vector<DesignResult> report_best(const Candidates& candidates);

  /// All finished trials, by number.
  [[nodiscard]] std::vector<Trial> finished_trials() const;
  [[nodiscard]] Candidates trials_with_models() const;
  [[nodiscard]] DesignResult result_of(const Trial& trial) const;
  [[nodiscard]] DesignResult finalist_of(DesignResult trial, const NamedValues& values) const;
  void score(DesignResult& result, const std::string& run, const NamedValues& values) const;
  [[nodiscard]] std::filesystem::path model_path(const std::string& run) const;

  /// What a time budget must leave for the steps after the trials.
  [[nodiscard]] double finalist_seconds(const Candidates& candidates) const;
  [[nodiscard]] double test_seconds(const Candidates& candidates) const;

  const Registry& registry_;
  const Splits& splits_;
  const ExploreOptions& options_;
  const Designs& designs_;
  Study& study_;
  Runner runner_;
  Pace pace_;
  std::optional<int> trials_;
  Epochs epochs_;
  OptimizerSetup setup_;
};

}  // namespace bnnopt::exploration
