#include "bnnopt/search/executor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <future>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include "search/workers.hpp"

namespace bnnopt {

namespace {

constexpr std::chrono::milliseconds report_interval{50};

// Returns nothing if the trial was cancelled.
std::optional<Trial> run(const TrialFunction& function, Trial trial,
                         const ProgressCallback& progress) {
  const auto start = std::chrono::steady_clock::now();
  try {
    trial.metrics = function(trial, progress);
    for (const auto& [metric, value] : trial.metrics) {
      if (!std::isfinite(value)) throw Error(fmt::format("its {} is {}", metric, value));
    }
    trial.state = TrialState::complete;
  } catch (const Cancelled&) {
    return std::nullopt;
  } catch (const SearchFault&) {
    throw;
  } catch (const std::exception& error) {
    trial.state = TrialState::failed;
    trial.metrics.clear();
    trial.message = error.what();
  }
  trial.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return trial;
}

// A lone worker needs no thread. One would bring a second OpenMP team, and OpenMP slows down once
// it has more threads than cores.
class InlineExecutor final : public Executor {
 public:
  explicit InlineExecutor(TrialFunction function) : function_(std::move(function)) {}

  [[nodiscard]] int capacity() const override { return 1; }
  void start(Trial trial) override { next_ = std::move(trial); }
  std::optional<Trial> wait(const ProgressCallback& progress) override {
    std::optional<Trial> trial = std::exchange(next_, std::nullopt);
    return trial ? run(function_, std::move(*trial), progress) : std::nullopt;
  }

 private:
  TrialFunction function_;
  std::optional<Trial> next_;
};

class ThreadExecutor final : public Executor {
 public:
  ThreadExecutor(int workers, TrialFunction function)
      : workers_(workers), function_(std::move(function)) {}

  [[nodiscard]] int capacity() const override { return workers_; }

  void start(Trial trial) override {
    Job& job = jobs_.emplace_back();
    std::packaged_task task([this, &job, trial = std::move(trial)](const std::stop_token& stop) {
      return run(function_, trial, [&](const Progress& part) {
        job.fraction = part.fraction;
        return !stop.stop_requested();
      });
    });
    job.result = task.get_future();
    job.thread = std::jthread([this, task = std::move(task)](const std::stop_token& stop) mutable {
      task(stop);
      const std::scoped_lock lock(mutex_);
      ended_.notify_one();
    });
  }

  std::optional<Trial> wait(const ProgressCallback& progress) override {
    while (!jobs_.empty()) {
      if (const auto job = next_to_end(); job != jobs_.end()) {
        auto result = std::move(job->result);
        jobs_.erase(job);
        if (auto trial = result.get()) return trial;
      } else if (progress && !progress({"trials", mean_fraction(), {}})) {
        for (Job& running : jobs_) running.thread.request_stop();
      }
    }
    return std::nullopt;
  }

 private:
  struct Job {
    std::atomic<double> fraction = 0;
    std::future<std::optional<Trial>> result;
    std::jthread thread;
  };

  // Gives up when it is time to report progress.
  std::list<Job>::iterator next_to_end() {
    auto found = jobs_.end();
    std::unique_lock lock(mutex_);
    ended_.wait_for(lock, report_interval, [&] {
      found = std::ranges::find_if(jobs_, [](const Job& job) {
        return job.result.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
      });
      return found != jobs_.end();
    });
    return found;
  }

  [[nodiscard]] double mean_fraction() const {
    double sum = 0;
    for (const Job& job : jobs_) sum += job.fraction;
    return sum / static_cast<double>(jobs_.size());
  }

  int workers_;
  TrialFunction function_;
  std::mutex mutex_;
  std::condition_variable ended_;
  // Last, so that its threads are joined before all that they use is gone.
  std::list<Job> jobs_;
};

}  // namespace

std::unique_ptr<Executor> make_local_executor(int workers, TrialFunction function) {
  validate_workers(workers);
  if (workers == 1) return std::make_unique<InlineExecutor>(std::move(function));
  return std::make_unique<ThreadExecutor>(workers, std::move(function));
}

}  // namespace bnnopt
