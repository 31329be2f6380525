#pragma once

#include <optional>
#include <vector>

#include "bnnopt/flow/explore.hpp"
#include "bnnopt/search/study.hpp"
#include "flow/explore/designs.hpp"
#include "flow/explore/lengths.hpp"
#include "flow/explore/pace.hpp"
#include "flow/explore/records.hpp"
#include "flow/explore/trials.hpp"
#include "flow/explore/workers.hpp"

namespace bnnopt::exploration {

/// Takes a study through its steps. Each step first looks in the study for its result, so resuming
/// is no different from starting.
class Search {
 public:
  Search(const Registry& registry, const Splits& splits, const ExploreOptions& options,
         Study& study, int workers, const ProgressCallback& progress);

  /// `designs` are those of the options, which a time budget may narrow.
  [[nodiscard]] ExploreSummary run(Designs designs);

 private:
  [[nodiscard]] Lengths plan(const Designs& designs);
  /// Returns its validation metrics.
  Metrics train_baseline(const Designs& designs);
  [[nodiscard]] OptimizerSetup set_up(const Designs& designs, const Metrics& baseline);
  StopReason run_trials(Trials& trials, const Records& records, const OptimizerSetup& setup,
                        std::vector<NamedValues> first_guesses);
  void train_finalists(Trials& trials, const Records& records);
  void train_side_by_side(const Trials& trials, const Records& records,
                          const std::vector<DesignResult>& finalists, double seconds);
  ExploreSummary report(const Records& records);

  /// Positions in `trials`, as are the results.
  [[nodiscard]] std::vector<int> finalists_among(const Objective& objective,
                                                 const Candidates& trials) const;
  [[nodiscard]] std::vector<int> untrained(std::vector<int> finalists,
                                           const Candidates& trials) const;

  /// What a time budget must leave for the steps after the trials.
  [[nodiscard]] double finalist_seconds(const Objective& objective, const Candidates& trials) const;
  [[nodiscard]] double test_seconds(const Objective& objective, const Candidates& trials) const;

  const Registry& registry_;
  const Splits& splits_;
  const ExploreOptions& options_;
  Study& study_;
  Workers workers_;
  Pace pace_;
  std::optional<int> trials_;
  Lengths lengths_;
  int finalists_ = 0;
};

}  // namespace bnnopt::exploration
