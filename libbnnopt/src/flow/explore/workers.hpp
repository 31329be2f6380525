#pragma once

#include <functional>
#include <memory>
#include <string>

#include "bnnopt/search/jobs.hpp"
#include "bnnopt/search/study.hpp"
#include "flow/explore/runs.hpp"

namespace bnnopt::exploration {

/// How many runs go side by side. `baseline` is the largest network that they will train. Throws
/// `Error` if the number, the executor or its options are not valid.
[[nodiscard]] int count_workers(const Registry& registry, const Graph& baseline,
                                const ExploreOptions& options);

/// Performs a study's runs where its options say: on threads, in processes or on a cluster.
class Workers {
 public:
  /// Gives the start and the training of a run.
  using RunOf = std::function<Run(const Trial&)>;

  Workers(const Registry& registry, const Splits& splits, const ExploreOptions& options,
          const Study& study, int count);

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] bool are_a_cluster() const;
  /// `Run::sharers`, for `runs` side by side. On a cluster it compares a job's threads with ours.
  [[nodiscard]] int sharers(int runs) const;

  /// Throws `Error` if a cluster would take no jobs, which must show before the baseline is
  /// trained.
  void require_ready() const;

  /// In this process, on all of its threads.
  [[nodiscard]] NamedValues perform_here(const std::string& name, Run run,
                                         const ProgressCallback& progress) const;
  /// For `runs` at a time. `name_of` names a run by its trial's number.
  [[nodiscard]] std::unique_ptr<Executor> executor(int runs, std::string (*name_of)(int),
                                                   RunOf run_of);

 private:
  [[nodiscard]] JobOptions job_options(int runs) const;
  [[nodiscard]] Run completed(Run run, const std::string& name, int threads) const;

  const Registry& registry_;
  const Splits& splits_;
  const ExploreOptions& options_;
  std::string data_checksum_;
  int count_;
  bool has_written_data_ = false;
};

}  // namespace bnnopt::exploration
