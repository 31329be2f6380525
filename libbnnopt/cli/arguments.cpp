#include "arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/version.hpp"
#include "help.hpp"

namespace bnnopt::cli {

namespace {

// CLI11 only splits the command line. Values stay text, so that they are checked as a config
// file's are.
void declare(CLI::App& app, const Option& option, Arguments& arguments) {
  const auto keep = [&arguments, &option](const CLI::results_t& values) {
    // CLI11 would take the next option for the value that was left out.
    for (const std::string& value : values) {
      if (value.starts_with("--")) throw CLI::ArgumentMismatch(option.label());
    }
    arguments.values[option.name] = values;
    return true;
  };
  if (option.kind == Option::Kind::flag) {
    app.add_flag(fmt::format("--{0},!--no-{0}", option.name))
        ->each([keep](const std::string& value) { keep({value}); });
    return;
  }
  if (option.is_positional && option.kind == Option::Kind::repeated) {
    app.add_option(option.label(), keep)->expected(1, -1)->allow_extra_args();
    return;
  }
  app.add_option(option.label(), keep)
      ->type_size(option.kind == Option::Kind::pair ? 2 : 1)
      ->multi_option_policy(option.kind == Option::Kind::repeated
                                ? CLI::MultiOptionPolicy::TakeAll
                                : CLI::MultiOptionPolicy::TakeLast);
}

std::optional<Arguments> parse_command(const Syntax& command, int argc, const char* const* argv) {
  Arguments arguments{.command = command.help.name};
  CLI::App app;
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) declare(app, option, arguments);
  }
  const auto keep_config = [&](const std::string& path) {
    if (arguments.config) throw Error("--config is given twice; merge the files");
    arguments.config = path;
  };
  app.add_option("--config")
      ->each(keep_config)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  const std::string remedy = fmt::format("see 'bnnopt {} --help'", command.help.name);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", command_help(command));
    return {};
  } catch (const CLI::ExtrasError&) {
    throw Error(fmt::format("{} does not take '{}'; {}", command.help.name,
                            fmt::join(app.remaining(), " "), remedy));
  } catch (const CLI::ArgumentMismatch& error) {
    const std::string_view message = error.what();
    throw Error(fmt::format("{} lacks a value; {}", message.substr(0, message.find(':')), remedy));
  } catch (const CLI::ParseError& error) {
    throw Error(fmt::format("{}; {}", error.what(), remedy));
  }
  return arguments;
}

}  // namespace

std::optional<Arguments> parse_arguments(const std::vector<Syntax>& commands, int argc,
                                         const char* const* argv) {
  if (argc < 2) throw Error("no command is given; see 'bnnopt --help'");
  const std::string first = argv[1];
  if (first == "--help" || first == "-h" || first == "help") {
    fmt::print("{}", program_help(commands));
    return {};
  }
  if (first == "--version") {
    fmt::print("bnnopt {}\n", version());
    return {};
  }
  if (first.starts_with('-')) {
    throw Error(fmt::format("{} comes before a command; see 'bnnopt --help'", first));
  }
  return parse_command(commands[find_command(commands, first)], argc - 1, argv + 1);
}

}  // namespace bnnopt::cli
