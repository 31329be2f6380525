#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <map>
#include <random>
#include <system_error>
#include <thread>
#include <utility>

#include "bnnopt/base/files.hpp"
#include "bnnopt/base/process.hpp"
#include "bnnopt/search/jobs.hpp"
#include "search/job_files.hpp"
#include "search/workers.hpp"

namespace bnnopt {

namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds poll_interval{10};
constexpr int stops_per_attempt = 30;

// A folder that stays does not warrant ending the search.
void discard(const fs::path& job) {
  std::error_code ignored;
  fs::remove_all(job, ignored);
}

bool exists_in(const fs::path& job, const char* name) {
  std::error_code ignored;
  return fs::exists(job / name, ignored);
}

// What goes wrong in `step` is no fault of a trial's.
void or_fault(const auto& step) {
  try {
    step();
  } catch (const Error& error) {
    throw SearchFault(error.what());
  }
}

class JobExecutor final : public Executor {
 public:
  JobExecutor(std::unique_ptr<Launcher> launcher, JobOptions options)
      : options_(std::move(options)), launcher_(std::move(launcher)) {
    validate_workers(options_.workers);
    options_.folder = fs::absolute(options_.folder);
    std::error_code ignored;
    for (const fs::path& job : fs::directory_iterator(options_.folder, ignored)) {
      if (auto result = read_trial(job / job_result)) left_over_.push_back({*result, job});
    }
  }

  [[nodiscard]] int capacity() const override { return options_.workers; }

  void start(Trial trial) override {
    const auto done = std::ranges::find_if(left_over_, [&](const Result& result) {
      return result.trial.number == trial.number && result.trial.params == trial.params &&
             result.trial.plan == trial.plan;
    });
    if (done == left_over_.end()) {
      launch({std::move(trial)});
    } else {
      ended_.push_back(*done);
    }
  }

  std::optional<Trial> wait(const ProgressCallback& progress) override {
    // Only now is it sure to be in the study.
    if (!returned_.empty()) discard(std::exchange(returned_, {}));
    while (ended_.empty() && !running_.empty()) {
      std::this_thread::sleep_for(poll_interval);
      if (progress && !progress({"trials", 0, {}})) {
        stop();
        break;
      }
      std::vector<Launcher::Ending> endings;
      or_fault([&] { endings = launcher_->poll(); });
      for (const Launcher::Ending& ending : endings) settle(ending);
    }
    if (ended_.empty()) return {};
    const Result result = std::move(ended_.front());
    ended_.pop_front();
    if (result.trial.state == TrialState::complete && options_.collect)
      or_fault([&] { options_.collect(result.trial, result.job); });
    returned_ = result.job;
    return result.trial;
  }

 private:
  struct Attempt {
    Trial trial;
    // Of its attempts, counted in stops.
    int spent = 0;
  };
  struct Result {
    Trial trial;
    fs::path job;
  };

  void launch(Attempt attempt) {
    // A job that was given up may still be alive, so no two share a folder.
    const fs::path job =
        options_.folder / fmt::format("{:04}-{:08x}", attempt.trial.number, std::random_device()());
    or_fault([&] { write_trial(job / job_request, attempt.trial); });
    std::vector<std::string> command;
    try {
      command = options_.prepare(attempt.trial, job);
    } catch (const SearchFault&) {
      throw;
    } catch (const std::exception& error) {
      fail(std::move(attempt.trial), job, error.what());
      return;
    }
    or_fault([&] { launcher_->launch(command, job); });
    running_[job] = std::move(attempt);
  }

  void settle(const Launcher::Ending& ending) {
    const fs::path& job = ending.job;
    Attempt attempt = std::move(running_.at(job));
    running_.erase(job);
    if (take_result(job)) return;
    attempt.spent += exists_in(job, job_stopped) ? 1 : stops_per_attempt;
    if (attempt.spent < job_attempts * stops_per_attempt) {
      discard(job);
      launch(std::move(attempt));
      return;
    }
    const std::string words = exists_in(job, job_log)
                                  ? last_line_of(job / job_log)
                                  : "it wrote no log, so its machine may not see that folder";
    const std::string cause = words.empty() ? ending.cause : ending.cause + ": " + words;
    if (!exists_in(job, job_begun)) {
      throw SearchFault(
          fmt::format("no job could run trial {} in '{}' ({}); mend that and run the search again",
                      attempt.trial.number, options_.folder.string(), cause));
    }
    fail(std::move(attempt.trial), job,
         fmt::format("it crashed or was killed in each attempt ({})", cause));
  }

  bool take_result(const fs::path& job) {
    const std::optional<Trial> result = read_trial(job / job_result);
    if (result) ended_.push_back({*result, job});
    return result.has_value();
  }

  void fail(Trial trial, const fs::path& job, std::string message) {
    trial.state = TrialState::failed;
    trial.message = std::move(message);
    ended_.push_back({std::move(trial), job});
  }

  void stop() {
    or_fault([&] { launcher_->stop_all(); });
    for (const auto& [job, attempt] : std::exchange(running_, {})) take_result(job);
  }

  JobOptions options_;
  std::unique_ptr<Launcher> launcher_;
  // What jobs finished after their search was killed.
  std::vector<Result> left_over_;
  std::map<fs::path, Attempt> running_;
  std::deque<Result> ended_;
  fs::path returned_;
};

}  // namespace

std::unique_ptr<Executor> make_job_executor(std::unique_ptr<Launcher> launcher,
                                            JobOptions options) {
  return std::make_unique<JobExecutor>(std::move(launcher), std::move(options));
}

}  // namespace bnnopt
