#pragma once

#include <optional>

#include "bnnopt/flow/explore.hpp"
#include "bnnopt/search/study.hpp"
#include "flow/explore/designs.hpp"
#include "flow/explore/pace.hpp"
#include "flow/explore/records.hpp"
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
  void plan(const Model& network);
  /// Returns the uncompressed network's validation metrics.
  Metrics train_baseline(const Model& network);
  StopReason run_trials(const Records& records, const OptimizerSetup& setup, const Model& parent,
                        const Metrics& baseline);
  void train_finalists(const Records& records);
  /// Gives up when no more than `spared_seconds` of the time budget are left.
  void train_finalist(const Records& records, const DesignResult& trial, double epochs,
                      double spared_seconds);
  ExploreSummary report(const Records& records);

  /// What a time budget must leave for the steps after the trials.
  [[nodiscard]] double finalist_seconds(const Objective& objective, const Candidates& trials) const;
  [[nodiscard]] double test_seconds(const Objective& objective, const Candidates& trials) const;

  const Registry& registry_;
  const Splits& splits_;
  const ExploreOptions& options_;
  const Designs& designs_;
  Study& study_;
  Runner runner_;
  Pace pace_;
  std::optional<int> trials_;
  Epochs epochs_;
};

}  // namespace bnnopt::exploration
