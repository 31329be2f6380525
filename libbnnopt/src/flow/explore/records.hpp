#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bnnopt/flow/explore.hpp"
#include "bnnopt/search/study.hpp"
#include "flow/explore/folder.hpp"
#include "flow/explore/lengths.hpp"

namespace bnnopt::exploration {

/// The note with the lengths of the runs.
inline constexpr const char* lengths_note = "lengths";
[[nodiscard]] Lengths lengths_in(const Study& study);
/// The note whose keys are the finalists' runs that are no longer to be reported.
inline constexpr const char* retired_note = "retired";
/// The note with the latest time budget that a call has seen to its end.
inline constexpr const char* spent_note = "spent";
/// The note with a design's test metrics.
[[nodiscard]] std::string test_note(const DesignResult& result);

/// The name in `Trial::plan` of the trial that it starts from.
inline constexpr const char* parent_key = "parent";
[[nodiscard]] std::optional<int> parent_in(const Trial& trial);

/// All finished trials, by number. They last until the study changes.
[[nodiscard]] std::vector<std::reference_wrapper<const Trial>> finished_trials(const Study& study);

/// Gives `test` to the reported designs that lack it, each at its own samples. It is the one place
/// that scores the test images, and all choices have been made by then.
void score_reported(const Registry& registry, ExploreSummary& summary, const EvaluationSet& test,
                    EvaluateOptions options, const ProgressCallback& progress,
                    const std::function<void(const DesignResult&, const Metrics&)>& on_scored = {});

/// Complete runs, and the validation metrics of each.
struct Candidates {
  std::vector<DesignResult> results;
  std::vector<NamedValues> values;

  void add(DesignResult result, NamedValues measured) {
    results.push_back(std::move(result));
    values.push_back(std::move(measured));
  }
};

/// A study's runs, as one objective judges them. It follows the study as that grows.
class Records {
 public:
  using TrainingAt = std::function<TrainOptions(const NamedValues& params)>;

  Records(const Study& study, std::filesystem::path folder, Objective objective,
          TrainingAt training_at);

  [[nodiscard]] const Study& study() const { return study_; }
  [[nodiscard]] Metrics baseline() const;
  [[nodiscard]] const Objective& objective() const { return objective_; }
  [[nodiscard]] DesignResult result_of(const Trial& trial) const;
  [[nodiscard]] DesignResult finalist_of(DesignResult trial, const NamedValues& values) const;
  [[nodiscard]] Candidates trials_with_models() const;
  /// `goal` is the objective's. Test metrics play no part in its choices.
  [[nodiscard]] ExploreSummary summary(const Goal& goal) const;

 private:
  void score(DesignResult& result, const std::string& run, const NamedValues& values) const;
  /// The designs that may be reported.
  [[nodiscard]] Candidates with_finalists() const;

  const Study& study_;
  std::filesystem::path folder_;
  Objective objective_;
  TrainingAt training_at_;
};

}  // namespace bnnopt::exploration
