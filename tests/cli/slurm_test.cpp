// These need the cluster that .ci/slurm starts.
#include <nlohmann/json.hpp>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "bnnopt/base/files.hpp"
#include "bnnopt/base/process.hpp"
#include "support/catch.hpp"
#include "workspace.hpp"

namespace bnnopt::test {

namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

struct Cluster : Workspace {
  Cluster() {
    const char* configuration = std::getenv("SLURM_CONF");
    if (configuration == nullptr ||
        !fs::exists(fs::path(configuration).replace_filename("two.pid")))
      FAIL("run this through .ci/slurm");
    folder = fs::path(configuration).parent_path();
  }

  // The state and the node of each job that matches.
  [[nodiscard]] std::string jobs(const std::string& states = "pending,running") const {
    Process({"squeue", "--noheader", "--format=%T %N", "--states=" + states}, path(),
            scratch / "jobs")
        .wait();
    return read_file(scratch / "jobs");
  }
  void await_job_on(const std::string& node) const {
    await([&] { return jobs().find("RUNNING " + node) != std::string::npos; });
  }

  ScratchFolder scratch;
  fs::path folder;
  // A name that a shell or sbatch would read.
  std::string study = "s$(x)%j'`y`";
  std::string search =
      "search lenet5 --data data --epochs 4 --batch-size 32 --min-accuracy 0 "
      "--threads 1 --json --out " +
      study + " ";
  std::string on_slurm = search + "--executor slurm --job-option partition=all ";
};

void check_complete(const Json& study, int trials) {
  REQUIRE(std::ssize(study.at("trials")) == trials);
  for (int number = 0; const Json& trial : study.at("trials")) {
    CHECK(trial.at("number") == number++);
    CHECK(trial.at("state") == "complete");
  }
}

}  // namespace

TEST_CASE_METHOD(Cluster, "Slurm's jobs train what this process does", "[.slurm]") {
  const std::string budget = "--trials 2 --finalists 1 --workers 1";
  succeed(search + budget);
  const std::string here = read(study + "/best.bnn");
  fs::remove_all(path() / study);
  succeed(on_slurm + budget);
  CHECK((read(study + "/best.bnn") == here));
}

TEST_CASE_METHOD(Cluster, "what sbatch refuses shows before any training", "[.slurm]") {
  const Outcome outcome = run(on_slurm + "--job-option partition=nowhere");
  CHECK(outcome.exit_code == 2);
  CHECK_THAT(outcome.err, ContainsSubstring("invalid partition"));
  CHECK_FALSE(fs::exists(path() / study / "models"));
}

TEST_CASE_METHOD(Cluster, "a search that is stopped or killed has its jobs cancelled", "[.slurm]") {
  const std::string endless = on_slurm + "--trials 3 --workers 3 --trial-epochs 100000";
  pid_t process = start(endless);
  await_job_on("one");
  await_job_on("two");
  kill(process, SIGKILL);
  CHECK(finish(process).exit_code == -SIGKILL);
  REQUIRE(jobs("cancelled").empty());

  process = start(endless);
  await([&] { return !jobs("cancelled").empty(); });
  await_job_on("one");
  kill(process, SIGINT);
  CHECK(finish(process).exit_code == 130);
  CHECK(jobs().empty());
}

TEST_CASE_METHOD(Cluster, "a search completes although a node is killed midway", "[.node]") {
  const pid_t process = start(on_slurm + "--trials 8 --workers 2 --trial-epochs 100 --finalists 2");
  await([&] { return fs::exists(path() / study / "models/trial-0001.bnn"); });
  await_job_on("two");
  // With it go all of the node's processes.
  REQUIRE(kill(std::stoi(last_line_of(folder / "two.pid")), SIGKILL) == 0);
  const Outcome outcome = finish(process);
  CAPTURE(outcome.err);
  REQUIRE(outcome.exit_code == 0);
  check_complete(Json::parse(outcome.out), 8);
  CHECK_THAT(jobs("all"), ContainsSubstring("NODE_FAIL"));
  CHECK(jobs().empty());
  CHECK_FALSE(fs::exists(path() / study / ".jobs"));
}

}  // namespace bnnopt::test
