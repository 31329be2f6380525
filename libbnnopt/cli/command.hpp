#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bnnopt/plugin/registry.hpp"
#include "progress_line.hpp"
#include "syntax.hpp"

namespace bnnopt::cli {

enum class ExitCode {
  success = 0,
  /// The input was good and the outcome was not, or bnnopt has a bug.
  failure = 1,
  bad_input = 2,
  interrupted = 130,
};

/// What every command is given.
class Context {
 public:
  [[nodiscard]] OptionGroup options();

  [[nodiscard]] bool json() const { return json_; }
  /// Loads the plugins when it is first called.
  [[nodiscard]] const Registry& registry();
  [[nodiscard]] ProgressCallback progress();
  /// The same, and on Ctrl-C it says that the command can be resumed.
  [[nodiscard]] ProgressCallback resumable_progress();
  /// Writes a line of progress that stays.
  void note(const std::string& line);
  /// Writes the command's result to standard output.
  void print(const std::string& text);

 private:
  bool json_ = false;
  bool quiet_ = false;
  std::vector<std::filesystem::path> plugins_;
  std::optional<Registry> registry_;
  ProgressLine line_;
};

class Command {
 public:
  virtual ~Command() = default;

  /// Its options store their values in the command.
  [[nodiscard]] virtual Syntax syntax() = 0;
  [[nodiscard]] virtual ExitCode run(Context& context) = 0;
};

[[nodiscard]] std::unique_ptr<Command> make_inspect();
[[nodiscard]] std::unique_ptr<Command> make_train();
[[nodiscard]] std::unique_ptr<Command> make_evaluate();
[[nodiscard]] std::unique_ptr<Command> make_predict();
[[nodiscard]] std::unique_ptr<Command> make_search();
[[nodiscard]] std::unique_ptr<Command> make_select();
[[nodiscard]] std::unique_ptr<Command> make_report();
[[nodiscard]] std::unique_ptr<Command> make_export();
[[nodiscard]] std::unique_ptr<Command> make_verify();
[[nodiscard]] std::unique_ptr<Command> make_fetch();

}  // namespace bnnopt::cli
