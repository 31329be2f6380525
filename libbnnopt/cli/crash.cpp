#include "crash.hpp"

#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <utility>

namespace bnnopt::cli {

namespace {

// Made beforehand, since a signal handler may not allocate.
struct Restart {
  std::string message;
  std::string program;
  std::vector<std::string> words;
  std::vector<char*> arguments;
} restart;

void on_crash(int number) {
  [[maybe_unused]] const auto written =
      write(STDERR_FILENO, restart.message.data(), restart.message.size());
  execv(restart.program.c_str(), restart.arguments.data());
  signal(number, SIG_DFL);
  raise(number);
}

}  // namespace

void restart_on_crash(std::string message, const std::vector<std::string>& options) {
  restart = {std::move(message), std::filesystem::read_symlink("/proc/self/exe")};
  std::ifstream command_line("/proc/self/cmdline");
  for (std::string word; std::getline(command_line, word, '\0');) {
    restart.words.push_back(word);
    // After the program and its command.
    if (restart.words.size() == 2)
      restart.words.insert(restart.words.end(), options.begin(), options.end());
  }
  for (std::string& word : restart.words) restart.arguments.push_back(word.data());
  restart.arguments.push_back(nullptr);

  struct sigaction action{};
  action.sa_handler = on_crash;
  // Otherwise the new program would inherit the signal as blocked.
  action.sa_flags = SA_NODEFER;
  for (const int number : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV})
    sigaction(number, &action, nullptr);
}

}  // namespace bnnopt::cli
