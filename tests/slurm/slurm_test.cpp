// The plugin against stand-ins for Slurm's programs. .ci/slurm tests it on a real cluster.
#include "bnnopt/plugins/slurm.hpp"

#include <algorithm>
#include <cstdlib>

#include "bnnopt/base/files.hpp"
#include "bnnopt/search/jobs.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt {

namespace {

namespace fs = std::filesystem;

class PretendSlurm {
 public:
  PretendSlurm() {
    setenv("PATH", (scratch.path().string() + ":" + path_).c_str(), 1);
    program("scancel", "");
    program("squeue", "echo 7 COMPLETED");
    program("sbatch", "echo 'sbatch: 1 warning'; echo '7;cluster'");
    register_slurm(registry_);
  }
  PretendSlurm(const PretendSlurm&) = delete;
  PretendSlurm& operator=(const PretendSlurm&) = delete;
  ~PretendSlurm() { setenv("PATH", path_.c_str(), 1); }

  // It notes its calls in the file "calls", and the first fails if `balks`.
  void program(const std::string& name, const std::string& body, bool balks = false) const {
    write_file(scratch / name,
               "#!/bin/sh\necho \"${0##*/} $*\" >>\"${0%/*}/calls\"\n" +
                   std::string(balks ? "mkdir \"$0.balked\" 2>/dev/null && exit 1\n" : "") + body);
    fs::permissions(scratch / name, fs::perms::owner_all);
  }

  [[nodiscard]] std::unique_ptr<Executor> executor() const {
    return registry_.executors.get("slurm")(options);
  }

  test::ScratchFolder scratch;
  // Each job has ended before Slurm hears of it.
  JobOptions options{.folder = scratch / "jobs", .prepare = [](const Trial&, const fs::path& job) {
                       serve_job(job, [](auto&&...) { return NamedValues{{"y", 1}}; });
                       return std::vector<std::string>{"worker"};
                     }};

 private:
  const char* usual_path_ = std::getenv("PATH");
  std::string path_ = usual_path_ == nullptr ? "/usr/bin" : usual_path_;
  Registry registry_;
};

}  // namespace

TEST_CASE_METHOD(PretendSlurm, "a job is followed through a controller's hiccups") {
  options.cores = 4;
  options.options = {"partition=short"};
  const auto slurm = executor();
  program("sbatch", "echo 'sbatch: 1 warning'; echo '7;cluster'", true);
  program("squeue", "[ -z \"$SQUEUE_PARTITION\" ] && echo 7 COMPLETED", true);
  setenv("SQUEUE_PARTITION", "other", 1);
  slurm->start({.number = 0});
  CHECK(slurm->wait({}).value_or(Trial{}).state == TrialState::complete);
  const std::string calls = read_file(scratch / "calls");
  CHECK(calls.starts_with("sbatch --test-only --cpus-per-task=4 --partition=short "));
  CHECK(std::ranges::count(calls, '\n') == 6);
}

TEST_CASE_METHOD(PretendSlurm, "what Slurm cannot run is refused at once") {
  for (const char* option : {"array=1-3", "wait", "clusters=other", "-p", ""}) {
    options.options = {option};
    CHECK_REFUSED(executor(), "job-option");
  }
  options.options.clear();
  program("sbatch", "echo 'sbatch: error: no account'; exit 1");
  CHECK_REFUSED(executor(), "no account");
}

TEST_CASE_METHOD(PretendSlurm, "nodes that do not see the folder are named as the cause") {
  options.prepare = [](const Trial&, const fs::path&) { return std::vector<std::string>{}; };
  program("squeue", "echo 7 FAILED");
  const auto slurm = executor();
  slurm->start({.number = 0});
  CHECK_REFUSED(slurm->wait({}), "ended as FAILED: it wrote no log");
}

}  // namespace bnnopt
