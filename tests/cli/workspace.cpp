#include "workspace.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <sstream>
#include <thread>
#include <vector>

#include "support/catch.hpp"
#include "support/data_files.hpp"

namespace bnnopt::test {

namespace fs = std::filesystem;

void await(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) FAIL("waited in vain");
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

Workspace::Workspace() : test_pixels_(write_stripes(folder_ / "data", "t10k", test_images)) {
  write_stripes(folder_ / "data", "train", 600);
}

pid_t Workspace::start(const std::string& arguments) const {
  std::vector<std::string> words{BNNOPT_PROGRAM};
  std::istringstream stream(arguments);
  for (std::string word; stream >> word;) words.push_back(word);
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, path().c_str());
  for (const auto& [file, log] : {std::pair{STDOUT_FILENO, "out"}, {STDERR_FILENO, "err"}}) {
    write_file(logs_ / log, "");
    posix_spawn_file_actions_addopen(&actions, file, (logs_ / log).c_str(), O_WRONLY, 0);
  }
  pid_t process = 0;
  const int error = posix_spawn(&process, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  REQUIRE(error == 0);
  return process;
}

Outcome Workspace::finish(pid_t process) const {
  int status = 0;
  REQUIRE(waitpid(process, &status, 0) == process);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(logs_ / "out"),
          read_file(logs_ / "err")};
}

Outcome Workspace::run(const std::string& arguments) const { return finish(start(arguments)); }

Outcome Workspace::interrupt(const std::string& arguments) const {
  const pid_t process = start(arguments);
  await([&] { return !fs::is_empty(logs_ / "err"); });
  kill(process, SIGINT);
  return finish(process);
}

std::string Workspace::output(const std::string& arguments) const {
  const Outcome outcome = run(arguments);
  CAPTURE(arguments, outcome.err);
  REQUIRE(outcome.exit_code == 0);
  return outcome.out;
}

void Workspace::succeed(const std::string& arguments) const { CHECK(!output(arguments).empty()); }

void Workspace::refuse(const std::string& arguments, const std::string& cause) const {
  const auto before = contents();
  const Outcome outcome = run(arguments);
  CAPTURE(arguments, outcome.err);
  CHECK(outcome.exit_code == 2);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, ContainsSubstring(cause));
  // Any work would have added a line of progress.
  CHECK(std::ranges::count(outcome.err, '\n') == 1);
  const bool unchanged = contents() == before;
  CHECK(unchanged);
}

std::string Workspace::read(const std::string& name) const { return read_file(folder_ / name); }

void Workspace::write(const std::string& name, const std::string& bytes) const {
  write_file(folder_ / name, bytes);
}

std::map<std::string, std::string> Workspace::contents() const {
  std::map<std::string, std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path())) {
    files[entry.path()] = entry.is_directory() ? "" : read_file(entry);
  }
  return files;
}

}  // namespace bnnopt::test
