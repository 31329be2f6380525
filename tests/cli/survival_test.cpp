#include <nlohmann/json.hpp>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>

#include "bnnopt/base/random.hpp"
#include "support/catch.hpp"
#include "workspace.hpp"

namespace bnnopt::test {

namespace {

using Json = nlohmann::json;

const std::string search =
    "search lenet5 --data data --epochs 2 --batch-size 32 --min-accuracy 0 "
    "--finalists 1 --json ";

}  // namespace

TEST_CASE("train goes on after Ctrl-C, to the model that it would have made") {
  const Workspace workspace;
  const std::string train = "train lenet5 --data data --epochs 60 --prune 0.5 --threads 1 --out ";
  workspace.succeed(train + "whole.bnn");
  const Outcome stopped = workspace.interrupt(train + "parts.bnn");
  REQUIRE(stopped.exit_code == 130);
  CHECK_THAT(stopped.err, ContainsSubstring("Run the same command again"));
  CHECK_THAT(workspace.run(train + "parts.bnn").err, ContainsSubstring("from a checkpoint"));
  CHECK((workspace.read("parts.bnn") == workspace.read("whole.bnn")));
  CHECK_FALSE(std::filesystem::exists(workspace.path() / "parts.bnn.checkpoint"));
}

TEST_CASE("a trial that crashes the program is recorded as failed, and the search goes on") {
  const Workspace workspace;
  const Outcome outcome = workspace.run(search +
                                        "--trials 5 --threads 2 --workers 2 --search-method random "
                                        "--scale-range 0.2 1 --no-warm-start --out study "
                                        "--trainer crashing --plugin " CRASHING_PLUGIN);
  CAPTURE(outcome.err);
  REQUIRE(outcome.exit_code == 0);
  CHECK_THAT(outcome.err, ContainsSubstring("The search crashed"));
  const Json trials = Json::parse(outcome.out).at("trials");
  REQUIRE(trials.size() == 5);
  for (const Json& trial : trials) {
    const bool is_narrow = trial.at("params").at("scale") < 0.5;
    CHECK(trial.at("state") == (is_narrow ? "failed" : "complete"));
    if (is_narrow) CHECK_THAT(trial.dump(), ContainsSubstring("Aborted"));
  }
}

TEST_CASE("the program survives 100 kills at random moments", "[.kills]") {
  const Workspace workspace;
  const std::string command = search + "--trials 30 --threads 2 --workers 1 --out ";
  const auto start = std::chrono::steady_clock::now();
  const Json whole = Json::parse(workspace.output(command + "whole"));
  const auto longest_life = (std::chrono::steady_clock::now() - start) / 5;

  Random random(1);
  int kills = 0;
  for (int study = 0; kills < 100; ++study) {
    const std::string folder = std::to_string(study);
    Outcome outcome;
    do {
      const pid_t process = workspace.start(
          command + folder + (random.uniform() < 0.3 ? " --executor processes" : ""));
      std::this_thread::sleep_for(longest_life * (1 + kills / 100) * random.uniform());
      kill(process, SIGKILL);
      outcome = workspace.finish(process);
    } while (outcome.exit_code == -SIGKILL && ++kills > 0);
    CAPTURE(outcome.err);
    REQUIRE(outcome.exit_code == 0);
    const Json trials = Json::parse(outcome.out).at("trials");
    REQUIRE(trials.size() == 30);
    for (std::size_t number = 0; number < trials.size(); ++number) {
      for (const char* key : {"number", "params", "validation"})
        CHECK(trials[number].at(key) == whole.at("trials").at(number).at(key));
    }
    CHECK((workspace.read(folder + "/best.bnn") == workspace.read("whole/best.bnn")));
  }
}

}  // namespace bnnopt::test
