#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bnnopt/search/executor.hpp"

namespace bnnopt {

/// A trial as a job: a program of its own, which shares only a folder with the search.
struct JobOptions {
  /// Each job gets a new folder in it. Results that an earlier search left there are taken.
  std::filesystem::path folder;
  /// The most jobs at once.
  int workers = 1;
  /// For a scheduler: the cores of each job, and further options in the scheduler's own terms.
  int cores = 1;
  std::vector<std::string> options;
  /// Whether this is a search's first executor, which checks that the scheduler takes such jobs and
  /// cancels those that a killed search has left.
  bool is_first = true;
  /// Puts what the trial needs into its job's folder, and returns a command that calls `serve_job`
  /// on that folder. It may throw as a `TrialFunction` does.
  std::function<std::vector<std::string>(const Trial&, const std::filesystem::path& job)> prepare;
  /// Takes what a complete trial has left in its job's folder, which is then deleted. May be empty.
  std::function<void(const Trial&, const std::filesystem::path& job)> collect;
};

/// The job's side: runs its trial and leaves the result in `job`. Throws `Cancelled` or `Error` if
/// it leaves none.
void serve_job(const std::filesystem::path& job, const TrialFunction& function,
               const ProgressCallback& progress = {});

/// The file in a job's folder that takes both of its outputs.
inline constexpr const char* job_log = "log.txt";

/// Starts programs, here or on other machines. It throws `Error` if it cannot do its work.
class Launcher {
 public:
  struct Ending {
    std::filesystem::path job;
    /// For people to read, such as "exit status 1".
    std::string cause;
  };

  /// Stops what is still running.
  virtual ~Launcher() = default;

  /// Runs `command` in the folder `job`, with its outputs going to `job_log`.
  virtual void launch(const std::vector<std::string>& command,
                      const std::filesystem::path& job) = 0;
  /// The jobs that have ended since the last call, however they did. It is called often.
  [[nodiscard]] virtual std::vector<Ending> poll() = 0;
  /// Stops all jobs, and gives them time to save their work.
  virtual void stop_all() = 0;
};

inline constexpr int job_attempts = 3;

/// Runs each trial as a job. One that ends without a result, since it crashed or its machine was
/// lost, is run again. After `job_attempts` its trial has failed or, if the last job could not
/// even begin it, the search ends with a `SearchFault`. A job that stops when asked to, as at a
/// time limit, is taken to have saved its work, and uses up only a thirtieth of an attempt. Jobs
/// report no progress.
[[nodiscard]] std::unique_ptr<Executor> make_job_executor(std::unique_ptr<Launcher> launcher,
                                                          JobOptions options);

/// The same, with child processes for jobs.
[[nodiscard]] std::unique_ptr<Executor> make_process_executor(JobOptions options);

}  // namespace bnnopt
