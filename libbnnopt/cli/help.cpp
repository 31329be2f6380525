#include "help.hpp"

#include <fmt/format.h>

namespace bnnopt::cli {

namespace {

std::string help_entry(const std::string& usage, const std::string& help) {
  constexpr std::size_t column = 25;
  return usage.size() + 2 <= column ? fmt::format("  {:<{}}{}\n", usage, column, help)
                                    : fmt::format("  {}\n  {:<{}}{}\n", usage, "", column, help);
}

std::string usage_of(const Option& option) {
  if (option.is_positional) return option.label();
  if (option.kind == Option::Kind::flag)
    return (option.default_text.empty() ? "--" : "--[no-]") + option.name;
  return option.label() + ' ' + option.placeholder;
}

}  // namespace

std::string command_help(const Syntax& command) {
  const auto& [name, summary, example] = command.help;
  std::string usage;
  std::string groups;
  for (const OptionGroup& group : command.groups) {
    groups += fmt::format("\n{}:\n", group.title);
    for (const Option& option : group.options) {
      if (option.required) usage += usage_of(option) + ' ';
      groups += help_entry(usage_of(option),
                           option.default_text.empty()
                               ? option.help
                               : fmt::format("{} [{}]", option.help, option.default_text));
    }
  }
  groups += help_entry("--config FILE.toml", "Read options from a file; those typed here win");
  return fmt::format("{1}.\n\nUsage: bnnopt {0} {2}[OPTIONS]\n{3}\nExample:\n  bnnopt {0} {4}\n",
                     name, summary, usage, groups, example);
}

std::string program_help(const std::vector<Syntax>& commands) {
  std::string list;
  for (const Syntax& command : commands) {
    list += fmt::format("  {:<10}{}\n", command.help.name, command.help.summary);
  }
  return fmt::format(
      "Searches for small Bayesian networks and generates their FPGA accelerators.\n\n"
      "Usage: bnnopt COMMAND [OPTIONS]\n\nCommands:\n{}\n"
      "'bnnopt COMMAND --help' lists a command's options, and 'bnnopt --version' the version.\n",
      list);
}

}  // namespace bnnopt::cli
