#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "bnnopt/base/temporary_folder.hpp"
#include "bnnopt/search/jobs.hpp"

namespace bnnopt::slurm {

/// Slurm's own programs, for the jobs of one folder. Each call throws `Error` if its program fails.
class Commands {
 public:
  explicit Commands(const JobOptions& options);

  /// Submits nothing, but fails as `submit` would.
  void test_submission() const;
  /// Returns the job's number.
  [[nodiscard]] std::string submit(const std::vector<std::string>& command,
                                   const std::filesystem::path& job) const;
  /// Such as RUNNING, by the jobs' numbers. Slurm forgets a job some minutes after its end.
  [[nodiscard]] std::map<std::string, std::string> states() const;
  /// Also those of an earlier process, and those whose numbers never reached us.
  void cancel_all() const;

 private:
  [[nodiscard]] std::string output_of(const std::vector<std::string>& command) const;

  TemporaryFolder scratch_;
  std::string name_;
  std::vector<std::string> sbatch_;
};

}  // namespace bnnopt::slurm
