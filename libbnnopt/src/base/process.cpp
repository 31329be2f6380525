#include "bnnopt/base/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>
#include <thread>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

bool is_on_path(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path == nullptr ? "" : path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path program = std::filesystem::path(folder) / name;
    std::error_code ignored;
    if (std::filesystem::is_regular_file(program, ignored) && access(program.c_str(), X_OK) == 0)
      return true;
  }
  return false;
}

std::string last_line_of(const std::filesystem::path& log) {
  constexpr std::size_t longest = 300;
  std::ifstream lines(log);
  std::string last;
  for (std::string line; std::getline(lines >> std::ws, line);) last = line.substr(0, longest);
  return last;
}

Process::Process(const std::vector<std::string>& command, const std::filesystem::path& folder,
                 const std::filesystem::path& log) {
  if (command.empty()) throw InternalError("a process needs a command");
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0666);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  const int error = posix_spawnp(&id_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw Error(fmt::format("cannot run '{}': {}; check that it is installed and on the PATH",
                            command[0], std::generic_category().message(error)));
  }
}

Process::~Process() {
  request_stop();
  if (wait_for(std::chrono::seconds(2))) return;
  kill(id_, SIGKILL);
  wait();
}

void Process::request_stop() {
  if (!status_) kill(id_, SIGTERM);
}

int Process::wait() {
  while (!status_) collect(0);
  return *status_;
}

std::optional<int> Process::wait_for(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!status_) {
    collect(WNOHANG);
    if (status_ || std::chrono::steady_clock::now() >= deadline) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return status_;
}

void Process::collect(int flags) {
  int status = 0;
  const int ended = waitpid(id_, &status, flags);
  if (ended == id_) status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  // A host program that ignores SIGCHLD leaves us no status.
  if (ended < 0 && errno != EINTR) status_ = -1;
}

}  // namespace bnnopt
