#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace bnnopt {

/// Whether a folder of the PATH holds a program of this name.
[[nodiscard]] bool is_on_path(const std::string& name);

/// The last line of a log that is not blank, cut to fit a message. Empty if there is none.
[[nodiscard]] std::string last_line_of(const std::filesystem::path& log);

/// Another program, started without a shell, so its arguments reach it as they are.
class Process {
 public:
  /// Looks for `command[0]` on the PATH and runs it in `folder`, with no input and with both of its
  /// outputs going to the file `log`. Throws an `Error` that names it if it cannot be started.
  Process(const std::vector<std::string>& command, const std::filesystem::path& folder,
          const std::filesystem::path& log);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Stops the program if it is still running.
  ~Process();

  /// Its exit status, which is 128 + n after signal n.
  int wait();
  /// The same, or nothing if it is still running after `timeout`.
  std::optional<int> wait_for(std::chrono::milliseconds timeout);
  /// Sends SIGTERM, if it is still running.
  void request_stop();

 private:
  void collect(int flags);

  int id_ = 0;
  std::optional<int> status_;
};

}  // namespace bnnopt
