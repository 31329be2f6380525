#include "commands.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <sstream>

#include "bnnopt/base/files.hpp"
#include "bnnopt/base/process.hpp"
#include "bnnopt/base/random.hpp"

namespace bnnopt::slurm {

namespace {

namespace fs = std::filesystem;

// Paths reach it as arguments, so that neither a shell nor sbatch's % patterns can read them.
constexpr const char* job_script = R"(#!/bin/sh
cd "$1" || exit
log=$2
shift 2
exec "$@" >"$log" 2>&1
)";

std::string as_argument(const std::string& option) {
  const std::string name = option.substr(0, option.find('='));
  if (name.empty() || name.starts_with('-')) {
    throw Error(fmt::format("job-option is '{}'; write it like partition=short", option));
  }
  if (name == "array" || name == "wait" || name == "cluster" || name == "clusters") {
    throw Error(
        fmt::format("job-option {} would hide the jobs from the search; leave it out", name));
  }
  return "--" + option;
}

// A user's filters, such as SQUEUE_PARTITION, would make live jobs seem gone.
std::vector<std::string> without_filters() {
  std::vector<std::string> words{"env"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    if (setting.starts_with("SQUEUE_") || setting.starts_with("SCANCEL_"))
      words.push_back(fmt::format("--unset={}", setting.substr(0, setting.find('='))));
  }
  return words;
}

}  // namespace

Commands::Commands(const JobOptions& options)
    : name_(
          fmt::format("bnnopt-{:016x}",
                      derive_seed(0, fs::weakly_canonical(fs::absolute(options.folder)).string()))),
      sbatch_{"sbatch", fmt::format("--cpus-per-task={}", options.cores)} {
  for (const std::string& option : options.options) sbatch_.push_back(as_argument(option));
  // Last, so that they prevail. The executor itself starts a lost job again.
  sbatch_.insert(sbatch_.end(),
                 {"--parsable", "--job-name=" + name_, "--no-requeue", "--nodes=1", "--ntasks=1",
                  "--chdir=/", "--output=/dev/null", scratch_ / "job.sh"});
  write_file(sbatch_.back(), job_script);
}

void Commands::test_submission() const {
  std::vector<std::string> words = sbatch_;
  words.insert(words.begin() + 1, "--test-only");
  static_cast<void>(output_of(words));
}

std::string Commands::submit(const std::vector<std::string>& command, const fs::path& job) const {
  std::vector<std::string> words = sbatch_;
  words.insert(words.end(), {job, job_log});
  words.insert(words.end(), command.begin(), command.end());
  std::istringstream lines(output_of(words));
  // Warnings may come with the line "number" or "number;cluster".
  for (std::string line; std::getline(lines, line);) {
    std::string number = line.substr(0, line.find(';'));
    if (!number.empty() && number.find_first_not_of("0123456789") == std::string::npos)
      return number;
  }
  throw Error("sbatch gave no job's number; check each job-option");
}

std::map<std::string, std::string> Commands::states() const {
  std::istringstream lines(output_of({"squeue", "--me", "--all", "--name=" + name_, "--states=all",
                                      "--noheader", "--format=%i %T"}));
  std::map<std::string, std::string> states;
  for (std::string line; std::getline(lines, line);) {
    states[line.substr(0, line.find(' '))] = line.substr(line.rfind(' ') + 1);
  }
  return states;
}

void Commands::cancel_all() const {
  static_cast<void>(output_of({"scancel", "--me", "--name=" + name_}));
}

std::string Commands::output_of(const std::vector<std::string>& command) const {
  if (!is_on_path(command.front())) {
    throw Error(fmt::format("{} is not on the PATH; search on a machine that can submit to Slurm",
                            command.front()));
  }
  std::vector<std::string> words = without_filters();
  words.insert(words.end(), command.begin(), command.end());
  const fs::path log = scratch_ / "output";
  const int status = Process(words, fs::current_path(), log).wait();
  std::string output = read_file(log);
  if (status == 0) return output;
  throw Error(fmt::format("{} failed ({}); mend that and run the search again", command.front(),
                          output.substr(0, output.find('\n'))));
}

}  // namespace bnnopt::slurm
