#include <fmt/format.h>

#include <cstring>
#include <map>
#include <utility>

#include "bnnopt/base/process.hpp"
#include "bnnopt/search/jobs.hpp"

namespace bnnopt {

namespace {

std::string describe(int status) {
  constexpr int by_signal = 128;
  return status > by_signal ? strsignal(status - by_signal) : fmt::format("exit status {}", status);
}

class ProcessLauncher final : public Launcher {
 public:
  void launch(const std::vector<std::string>& command, const std::filesystem::path& job) override {
    processes_.try_emplace(job, command, job, job / job_log);
  }

  std::vector<Ending> poll() override {
    std::vector<Ending> endings;
    for (auto& [job, process] : processes_) {
      if (const auto status = process.wait_for({})) endings.push_back({job, describe(*status)});
    }
    for (const Ending& ending : endings) processes_.erase(ending.job);
    return endings;
  }

  void stop_all() override {
    constexpr std::chrono::seconds time_to_save{10};
    for (auto& [job, process] : processes_) process.request_stop();
    for (auto& [job, process] : processes_) process.wait_for(time_to_save);
    processes_.clear();
  }

 private:
  std::map<std::filesystem::path, Process> processes_;
};

}  // namespace

std::unique_ptr<Executor> make_process_executor(JobOptions options) {
  return make_job_executor(std::make_unique<ProcessLauncher>(), std::move(options));
}

}  // namespace bnnopt
