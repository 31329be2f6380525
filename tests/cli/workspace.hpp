#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <string>

#include "support/scratch_folder.hpp"

namespace bnnopt::test {

struct Outcome {
  int exit_code = 0;
  std::string out;
  std::string err;
};

/// Waits for a condition that another process brings about. The test fails after two minutes.
void await(const std::function<bool()>& condition);

/// A folder to run the program in. It starts with a small IDX data set in "data".
class Workspace {
 public:
  static constexpr int test_images = 60;

  Workspace();

  /// `arguments` are split at spaces.
  [[nodiscard]] Outcome run(const std::string& arguments) const;
  /// Presses Ctrl-C once the program shows progress.
  [[nodiscard]] Outcome interrupt(const std::string& arguments) const;
  /// Standard output. The test fails unless the program succeeds.
  [[nodiscard]] std::string output(const std::string& arguments) const;
  void succeed(const std::string& arguments) const;
  /// Checks that the program exits with 2 and one line that holds `cause`, and changes no file.
  void refuse(const std::string& arguments, const std::string& cause) const;

  [[nodiscard]] std::string read(const std::string& name) const;
  void write(const std::string& name, const std::string& bytes) const;
  /// The bytes of every file, by path. A folder has none.
  [[nodiscard]] std::map<std::string, std::string> contents() const;
  [[nodiscard]] const std::filesystem::path& path() const { return folder_.path(); }
  [[nodiscard]] const std::string& test_pixels() const { return test_pixels_; }

  /// One program at a time.
  [[nodiscard]] pid_t start(const std::string& arguments) const;
  /// A signal that ended it is a negative `exit_code`.
  [[nodiscard]] Outcome finish(pid_t process) const;

 private:
  ScratchFolder folder_;
  ScratchFolder logs_;
  std::string test_pixels_;
};

}  // namespace bnnopt::test
