#include "syntax.hpp"

#include "bnnopt/base/names.hpp"

namespace bnnopt::cli {

std::size_t find_command(const std::vector<Syntax>& commands, std::string_view name) {
  std::vector<std::string_view> names;
  names.reserve(commands.size());
  for (const Syntax& command : commands) names.emplace_back(command.help.name);
  return find_name("command", name, names);
}

const Option& find_option(const Syntax& command, std::string_view name) {
  std::vector<std::string_view> names;
  std::vector<const Option*> options;
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) {
      names.emplace_back(option.name);
      options.push_back(&option);
    }
  }
  return *options[find_name(command.help.name + " option", name, names)];
}

}  // namespace bnnopt::cli
