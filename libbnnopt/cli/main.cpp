#include <array>
#include <cstdio>
#include <new>

#include "arguments.hpp"
#include "bnnopt/base/error.hpp"
#include "command.hpp"
#include "interrupt.hpp"
#include "settings.hpp"
#include "spinning.hpp"

namespace bnnopt::cli {

namespace {

ExitCode run(int argc, const char* const* argv) {
  const std::array commands{make_inspect(), make_train(),  make_evaluate(), make_predict(),
                            make_search(),  make_select(), make_report(),   make_export(),
                            make_verify(),  make_fetch()};
  Context context;
  std::vector<Syntax> syntax;
  for (const auto& command : commands) {
    syntax.emplace_back(command->syntax()).groups.push_back(context.options());
  }
  const std::optional<Arguments> arguments = parse_arguments(syntax, argc, argv);
  if (!arguments) return ExitCode::success;
  apply_settings(syntax, *arguments);
  return commands.at(find_command(syntax, arguments->command))->run(context);
}

int fail(ExitCode code, const char* message, const char* detail = "") {
  std::fprintf(stderr, "bnnopt: %s%s\n", message, detail);
  return static_cast<int>(code);
}

}  // namespace

}  // namespace bnnopt::cli

int main(int argc, char** argv) {
  using namespace bnnopt::cli;
  limit_spinning();
  try {
    return static_cast<int>(run(argc, argv));
  } catch (const bnnopt::Error& error) {
    // Ctrl-C also reaches a compiler or simulator that we run, which then seems to have failed.
    if (interrupted()) return fail(ExitCode::interrupted, "interrupted");
    return fail(ExitCode::bad_input, error.what());
  } catch (const bnnopt::Cancelled&) {
    return fail(ExitCode::interrupted, "interrupted");
  } catch (const std::bad_alloc&) {
    return fail(ExitCode::failure, "out of memory; use a smaller batch, network or data set");
  } catch (const std::exception& error) {
    return fail(ExitCode::failure, "internal error, which is a bug: ", error.what());
  }
}
