#include "bnnopt/search/study.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <csignal>
#include <fstream>
#include <latch>
#include <set>
#include <thread>

#include "bnnopt/base/files.hpp"
#include "bnnopt/search/optimize.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt {

namespace {

const OptimizerSetup setup{{{{"x", 0, 1000, Spacing::integer}}},
                           {{{"y"}}, {{"cost", Relation::at_most, 500}}}};

Trial complete(int number) {
  return {number, TrialState::complete, {{"x", 0.1 + number}}, {{"y", 1.0 / 3}}, "id", "a\n\"é", 2};
}

// Proposes 0, 1, 2, ... and keeps what it is told.
struct Counter final : Optimizer {
  Proposal ask() override { return {.params = {{"x", static_cast<double>(seen.size())}}}; }
  void tell(const Trial& trial) override {
    seen.insert(trial.params.at("x"));
    told.push_back(trial);
  }
  std::set<double> seen;
  std::vector<Trial> told;
};

NamedValues identity(const Trial& trial, const ProgressCallback& progress) {
  report(progress, {});
  return {{"y", trial.params.at("x")}, {"cost", 1}};
}

StopReason run(Study& study, const TrialFunction& function, const OptimizeOptions& options,
               int workers = 1, const ProgressCallback& progress = {}) {
  if (!study.setup()) study.define(setup);
  Counter optimizer;
  return optimize(study, optimizer, *make_local_executor(workers, function), options, progress);
}

}  // namespace

TEST_CASE("a reopened study has all that was recorded, bit for bit") {
  const test::ScratchFolder scratch;
  {
    Study study(scratch / "new/study", {{"seed", "1"}}, {{"threads", "7"}});
    study.define(setup);
    study.record({.number = 0});
    study.record({.number = 1});
    study.record(complete(0));
    study.add_note("baseline", {{"y", 1e-300}});
  }
  const std::string bytes = read_file(scratch / "new/study/study.jsonl");
  CHECK_THAT(bytes, ContainsSubstring(R"("threads":"7")"));
  const Study study(scratch / "new/study", {{"seed", "1"}}, {{"threads", "2"}});
  CHECK(study.setup() == setup);
  CHECK(study.ended() == std::vector{complete(0)});
  CHECK(study.pending() == std::vector{Trial{.number = 1}});
  CHECK(study.started() == 2);
  CHECK(study.note("baseline") == NamedValues{{"y", 1e-300}});
  CHECK_FALSE(study.note("other"));
  CHECK(read_file(scratch / "new/study/study.jsonl") == bytes);
}

TEST_CASE("a journal of format 1 stays readable, and a newer one is refused") {
  const test::ScratchFolder scratch;
  write_file(scratch / "study.jsonl", read_file(FORMAT1_JOURNAL));
  {
    const Study study(scratch.path(), {{"seed", "1"}, {"added later", "yes"}});
    CHECK(study.setup() == setup);
    REQUIRE(study.ended().size() == 1);
    CHECK(study.ended()[0].metrics == NamedValues{{"y", 0.5}});
    CHECK(study.seconds() >= 90);
  }
  write_file(scratch / "study.jsonl", R"({"crc32":"c35d2eb1","record":{"format_version":2}})"
                                      "\n");
  CHECK_REFUSED(Study(scratch.path(), {}), "format version 2");
}

TEST_CASE("a journal that is cut at any byte keeps its whole records and takes new ones") {
  const test::ScratchFolder scratch;
  Study(scratch.path(), {}).record(complete(0));
  const std::string bytes = read_file(scratch / "study.jsonl");
  for (std::size_t size = 0; size <= bytes.size(); ++size) {
    std::ofstream(scratch / "study.jsonl") << bytes.substr(0, size);
    std::vector<Trial> expected(size == bytes.size() ? 1 : 0, complete(0));
    Study(scratch.path(), {}).record(expected.emplace_back(complete(9)));
    REQUIRE(Study(scratch.path(), {}).ended() == expected);
  }
}

TEST_CASE("damage within a journal is reported, and the file is kept") {
  const test::ScratchFolder scratch;
  Study(scratch.path(), {}).record(complete(0));
  const std::string bytes = read_file(scratch / "study.jsonl");
  for (std::size_t at = bytes.find('\n') + 1; bytes[at] != '\n'; ++at) {
    std::string damaged = bytes;
    damaged[at] ^= 1;
    write_file(scratch / "study.jsonl", damaged);
    CHECK_REFUSED(Study(scratch.path(), {}), "line 2 of");
    REQUIRE(read_file(scratch / "study.jsonl") == damaged);
  }
}

TEST_CASE("what is not this study is left alone") {
  const test::ScratchFolder scratch;
  write_file(scratch / "thesis/chapter.tex", "words");
  CHECK_REFUSED(Study(scratch / "thesis", {}), "holds files but no study");
  CHECK_FALSE(std::filesystem::exists(scratch / "thesis/study.jsonl"));
  CHECK_REFUSED(Study(scratch / "thesis/chapter.tex", {}), "not a folder");
  CHECK_REFUSED(Study("", {}), "no folder");

  write_file(scratch / "other/study.jsonl", R"({"mine": 1})");
  CHECK_REFUSED(Study(scratch / "other", {}), "not from bnnopt");
  CHECK(read_file(scratch / "other/study.jsonl") == R"({"mine": 1})");

  Study(scratch / "study", {{"seed", "1"}, {"cost", "flop"}}).record(complete(0));
  CHECK_REFUSED(Study(scratch / "study", {{"seed", "2"}, {"cost", "flop"}}),
                "different study: seed was 1 and is 2; go back");
}

TEST_CASE("a second live writer is refused, and a killed one blocks nothing") {
  const test::ScratchFolder scratch;
  std::array<int, 2> ready{};
  REQUIRE(pipe(ready.data()) == 0);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    Study study(scratch.path(), {});
    study.record(complete(0));
    close(ready[1]);
    sleep(60);
    _exit(0);
  }
  close(ready[1]);
  char nothing = 0;
  CHECK(read(ready[0], &nothing, 1) == 0);
  close(ready[0]);
  CHECK_REFUSED(Study(scratch.path(), {}), "another search is using");
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  CHECK(Study(scratch.path(), {}).ended().size() == 1);
}

TEST_CASE("a trial that throws or measures NaN fails, and the search goes on") {
  const test::ScratchFolder scratch;
  Study study(scratch.path(), {});
  const auto function = [](const Trial& trial, const ProgressCallback&) -> NamedValues {
    if (trial.number == 0) throw std::runtime_error("boom \xff");
    return {{"y", trial.number == 1 ? NAN : 1}, {"cost", 1}};
  };
  CHECK(run(study, function, {.trials = 3}) == StopReason::trials_spent);
  REQUIRE(study.ended().size() == 3);
  CHECK(study.ended()[0].state == TrialState::failed);
  CHECK_THAT(study.ended()[0].message, ContainsSubstring("boom"));
  CHECK(study.ended()[1].message == "its y is nan");
  CHECK(study.ended()[2].state == TrialState::complete);
}

TEST_CASE("points that are too costly, impossible or the same as another never run") {
  const test::ScratchFolder scratch;
  Study study(scratch.path(), {});
  const auto screen = [](const NamedValues& params) -> Screening {
    const int x = static_cast<int>(params.at("x"));
    if (x == 1) throw Error("impossible");
    return {std::to_string(x == 3 ? 0 : x), {{"cost", x == 2 ? 501 : 500}}, {{"cost", 900}}};
  };
  std::vector<std::pair<int, double>> ran;
  const auto on_trial = [&](const Trial& trial) {
    ran.emplace_back(trial.number, trial.params.at("x"));
  };
  run(study, identity, {.trials = 3, .screen = screen, .on_trial = on_trial});
  CHECK(ran == decltype(ran){{0, 0}, {1, 4}, {2, 5}});
  CHECK(study.ended()[1].metrics.empty());
  CHECK(study.ended()[2].metrics == NamedValues{{"cost", 900}});
  CHECK(study.ended()[3].metrics == study.ended()[0].metrics);

  const auto all_alike = [](const NamedValues&) { return Screening{"0"}; };
  CHECK(run(study, identity, {.screen = all_alike}) == StopReason::exhausted);
  CHECK(study.started() == 3);
}

TEST_CASE("a stopped trial runs again, and a finished one does not") {
  const int workers = GENERATE(1, 3);
  const bool disk_is_full = GENERATE(false, true);
  const test::ScratchFolder scratch;
  std::atomic<bool> stuck = false;
  const auto sticks = [&](const Trial& trial, const ProgressCallback& progress) {
    if (trial.number == 4 && disk_is_full) throw SearchFault("disk full");
    while (trial.number == 4) {
      stuck = true;
      report(progress, {});
      std::this_thread::yield();
    }
    return identity(trial, progress);
  };
  {
    Study study(scratch.path(), {});
    const auto search = [&] {
      return run(study, sticks, {.trials = 8}, workers, [&](const Progress&) { return !stuck; });
    };
    if (disk_is_full) {
      CHECK_REFUSED(search(), "disk full");
    } else {
      CHECK(search() == StopReason::stopped);
    }
  }
  Study study(scratch.path(), {});
  CHECK(std::ranges::count(study.pending(), 4, &Trial::number) == 1);
  CHECK(study.ended().size() >= 2);
  CHECK(run(study, identity, {.trials = 8}, workers) == StopReason::trials_spent);
  std::multiset<double> results;
  for (const Trial& trial : study.ended()) results.insert(trial.metrics.at("y"));
  CHECK(results == std::multiset<double>{0, 1, 2, 3, 4, 5, 6, 7});
}

TEST_CASE("workers run side by side, and the optimizer knows of the running trials") {
  const test::ScratchFolder scratch;
  Study study(scratch.path(), {});
  study.define(setup);
  std::latch all_running(3);
  const auto executor = make_local_executor(3, [&](const Trial& trial, const auto& progress) {
    all_running.arrive_and_wait();
    return identity(trial, progress);
  });
  Counter optimizer;
  optimize(study, optimizer, *executor, {.trials = 3});
  REQUIRE(optimizer.told.size() == 6);
  for (int index = 0; index < 6; ++index) {
    CHECK(optimizer.told[index].state == (index < 3 ? TrialState::pending : TrialState::complete));
  }
  CHECK_REFUSED(make_local_executor(0, identity), "workers is 0");
}

}  // namespace bnnopt
