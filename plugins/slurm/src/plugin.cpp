#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <thread>

#include "bnnopt/plugins/slurm.hpp"
#include "commands.hpp"

namespace bnnopt {

namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// Long enough for a controller to restart.
constexpr auto longest_outage = 5min;
constexpr auto longest_stop = 10s;
constexpr std::string_view forgotten = "unknown";

bool has_ended(std::string_view state) {
  constexpr std::array<std::string_view, 10> ends{
      "BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
      "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT",  forgotten};
  return std::ranges::count(ends, state) > 0;
}

class SlurmLauncher final : public Launcher {
 public:
  explicit SlurmLauncher(const JobOptions& options) : slurm_(options) {
    if (!options.is_first) return;
    slurm_.test_submission();
    slurm_.cancel_all();
  }

  ~SlurmLauncher() override {
    try {
      if (!waiting_.empty() || !submitted_.empty()) slurm_.cancel_all();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // The next search on the folder cancels them.
    }
  }

  void launch(const std::vector<std::string>& command, const fs::path& job) override {
    waiting_.emplace_back(command, job);
    last_change_ = Clock::now();
    last_poll_ = {};
  }

  std::vector<Ending> poll() override {
    // A cluster's controller serves many, so the longer nothing happens, the less we ask.
    const auto now = Clock::now();
    if (now - last_poll_ < std::clamp<Clock::duration>((now - last_change_) / 10, 500ms, 30s))
      return {};
    last_poll_ = now;
    std::vector<Ending> endings;
    try {
      if (!submitted_.empty()) {
        endings = take_ended();
        // A limit on a user's jobs may keep the waiting ones out for as long as these run.
        last_success_ = now;
      }
      for (; !waiting_.empty(); waiting_.pop_front()) {
        const auto& [command, job] = waiting_.front();
        submitted_.emplace(slurm_.submit(command, job), job);
        last_success_ = now;
      }
    } catch (const Error&) {
      if (now - last_success_ > longest_outage) throw;
    }
    return endings;
  }

  void stop_all() override {
    slurm_.cancel_all();
    waiting_.clear();
    const auto deadline = Clock::now() + longest_stop;
    while (!submitted_.empty() && Clock::now() < deadline) {
      std::this_thread::sleep_for(250ms);
      static_cast<void>(take_ended());
    }
    submitted_.clear();
  }

 private:
  std::vector<Ending> take_ended() {
    auto states = slurm_.states();
    std::vector<Ending> endings;
    std::erase_if(submitted_, [&](const auto& entry) {
      const auto& [number, job] = entry;
      const std::string& state = states.try_emplace(number, forgotten).first->second;
      if (!has_ended(state)) return false;
      endings.push_back({job, fmt::format("Slurm job {} ended as {}", number, state)});
      last_change_ = Clock::now();
      return true;
    });
    return endings;
  }

  slurm::Commands slurm_;
  // Each is a command and its job's folder.
  std::deque<std::pair<std::vector<std::string>, fs::path>> waiting_;
  // The jobs' folders, by their numbers.
  std::map<std::string, fs::path> submitted_;
  Clock::time_point last_poll_;
  Clock::time_point last_success_ = Clock::now();
  Clock::time_point last_change_ = last_success_;
};

}  // namespace

void register_slurm(Registry& registry) {
  registry.executors.add("slurm", [](const JobOptions& options) {
    return make_job_executor(std::make_unique<SlurmLauncher>(options), options);
  });
}

}  // namespace bnnopt
