#include "bnnopt/search/jobs.hpp"

#include <utility>

#include "bnnopt/base/files.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt {

namespace {

namespace fs = std::filesystem;
using Job = std::function<void(const fs::path&)>;

struct Crash {};

// Runs each job in this process as it is launched.
class PretendLauncher final : public Launcher {
 public:
  explicit PretendLauncher(Job run) : run_(std::move(run)) {}

  void launch(const std::vector<std::string>& /*command*/, const fs::path& job) override {
    try {
      run_(job);
    } catch (const Crash&) {
      write_file(job / job_log, "last words");
    } catch (const std::exception& error) {
      write_file(job / job_log, std::string("\n") + error.what() + "\n\n");
    }
    endings_.push_back({job, "the end"});
  }
  std::vector<Ending> poll() override { return std::exchange(endings_, {}); }
  void stop_all() override { endings_.clear(); }

 private:
  Job run_;
  std::vector<Ending> endings_;
};

struct Jobs {
  // The first `losses` jobs end in the middle of their trial.
  [[nodiscard]] std::unique_ptr<Executor> losing(int losses) {
    return running([this, losses](const Trial& given, const ProgressCallback&) {
      if (launched <= losses)
        throw Crash();  // NOLINT(*-exception-baseclass): nothing may catch it.
      return NamedValues{{"y", 2 * given.params.at("x")}};
    });
  }

  [[nodiscard]] std::unique_ptr<Executor> running(const TrialFunction& function) {
    const auto serve = [this, function](const fs::path& job) {
      ++launched;
      serve_job(job, function);
    };
    return make_job_executor(std::make_unique<PretendLauncher>(serve), options);
  }

  [[nodiscard]] Trial outcome(Executor& executor) const {
    executor.start(trial);
    return executor.wait({}).value_or(Trial{});
  }

  test::ScratchFolder scratch;
  JobOptions options{.folder = scratch / "jobs", .prepare = [](const Trial&, const fs::path&) {
                       return std::vector<std::string>{};
                     }};
  Trial trial{.number = 7, .params = {{"x", 0.1}}, .origin = "guess", .plan = {{"parent", 3}}};
  int launched = 0;
};

}  // namespace

TEST_CASE_METHOD(Jobs, "a lost job runs again, and one that is always lost is a failed trial") {
  const int losses = GENERATE(0, job_attempts - 1, job_attempts);
  const auto executor = losing(losses);
  const Trial ended = outcome(*executor);
  CHECK(launched == std::min(losses + 1, job_attempts));
  CHECK(ended.number == 7);
  CHECK(ended.plan == trial.plan);
  if (losses < job_attempts) {
    CHECK(ended.metrics == NamedValues{{"y", 0.2}});
  } else {
    CHECK(ended.state == TrialState::failed);
    CHECK_THAT(ended.message, ContainsSubstring("(the end: last words)"));
  }
  CHECK_FALSE(executor->wait({}));
  CHECK(fs::is_empty(options.folder));
}

TEST_CASE_METHOD(Jobs, "a trial outlasts many time limits, though not endless ones") {
  const int limits = GENERATE(20, 1000);
  const Trial ended = outcome(*running([&](const Trial&, const ProgressCallback&) {
    if (launched <= limits) throw Cancelled();
    return NamedValues{};
  }));
  CHECK(ended.state == (limits == 20 ? TrialState::complete : TrialState::failed));
}

TEST_CASE_METHOD(Jobs, "a trial that throws fails at once, and a fault is not blamed on it") {
  const auto throwing = []<class Thrown>(const Thrown& error) {
    return [=](const Trial&, const ProgressCallback&) -> NamedValues { throw Thrown(error); };
  };
  CHECK(outcome(*running(throwing(Error("it diverged")))).message == "it diverged");
  CHECK(launched == 1);
  trial.number = 8;
  CHECK_THROWS_AS(outcome(*running(throwing(SearchFault("full")))), SearchFault);
  CHECK_REFUSED(outcome(*running(throwing(SearchFault("the disk is full")))), "the disk is full");

  options.prepare = [](const Trial&, const fs::path&) -> std::vector<std::string> {
    throw Error("no such design");
  };
  CHECK(outcome(*losing(0)).message == "no such design");
}

TEST_CASE_METHOD(Jobs, "a job that outlived its search is not run again") {
  losing(0)->start(trial);
  int collected = 0;
  options.collect = [&](const Trial&, const fs::path& job) {
    collected += fs::exists(job) ? 1 : 0;
  };
  const bool is_same = GENERATE(true, false);
  if (!is_same) trial.params["x"] = 4;
  CHECK(outcome(*losing(0)).metrics.at("y") == (is_same ? 0.2 : 8));
  CHECK(launched == (is_same ? 1 : 2));
  CHECK(collected == 1);
}

TEST_CASE_METHOD(Jobs, "stopping keeps the jobs that have ended, and starts no other") {
  options.workers = 2;
  const auto executor = losing(1);
  executor->start({.number = 6, .params = trial.params});
  executor->start(trial);
  const auto stop = [](const Progress&) { return false; };
  CHECK(executor->wait(stop).value_or(Trial{}).number == 7);
  CHECK_FALSE(executor->wait(stop));
  CHECK(launched == 2);
}

}  // namespace bnnopt
