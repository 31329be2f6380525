#include "settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>
#include <utility>

#include "bnnopt/base/error.hpp"
#include "config.hpp"

namespace bnnopt::cli {

namespace {

// By `Option::name`.
using Settings = std::map<std::string, Setting>;

Settings settings_in(const std::string& file, const std::vector<Syntax>& commands,
                     const Syntax& called) {
  std::filesystem::path path;
  parse(file, path);
  Settings settings;
  std::set<std::pair<std::string, std::string>> seen;
  for (const Setting& setting : read_config(path)) {
    try {
      const bool is_top = setting.section.empty();
      const Syntax& command = is_top ? called : commands[find_command(commands, setting.section)];
      const std::string_view key =
          std::string_view(setting.key).substr(setting.key.starts_with("--") ? 2 : 0);
      const Option& option = find_option(command, key);
      if (!seen.emplace(is_top ? "" : command.help.name, option.name).second) {
        throw Error(fmt::format("{} is set twice; keep one", option.name));
      }
      const bool takes_list =
          option.kind == Option::Kind::repeated || option.kind == Option::Kind::pair;
      if (!takes_list && setting.values.size() != 1) {
        throw Error(fmt::format("{} is a list or a table; give one value", setting.key));
      }
      if (&command == &called && !(is_top && settings.contains(option.name))) {
        settings[option.name] = setting;
      }
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", setting.place, error.what()));
    }
  }
  return settings;
}

void set(const Option& option, const std::vector<std::string>& values, const std::string& origin) {
  try {
    if (option.kind == Option::Kind::pair) {
      option.set(fmt::to_string(fmt::join(values, ",")));
    } else {
      for (const std::string& value : values) option.set(value);
    }
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", origin, error.what()));
  }
}

}  // namespace

void apply_settings(const std::vector<Syntax>& commands, const Arguments& arguments) {
  const Syntax& command = commands[find_command(commands, arguments.command)];
  const Settings file =
      arguments.config ? settings_in(*arguments.config, commands, command) : Settings();
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) {
      if (arguments.values.contains(option.name)) {
        set(option, arguments.values.at(option.name), option.label());
      } else if (file.contains(option.name)) {
        const Setting& setting = file.at(option.name);
        set(option, setting.values, fmt::format("{}: {}", setting.place, setting.key));
      } else if (option.required) {
        throw Error(fmt::format("{0} needs {1}; for example: bnnopt {0} {2}", command.help.name,
                                option.label(), command.help.example));
      }
    }
  }
}

}  // namespace bnnopt::cli
