#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "bnnopt/base/names.hpp"
#include "bnnopt/base/random.hpp"

namespace bnnopt::cli {

/// One setting of a command, whether it comes from the command line or from a config file.
struct Option {
  enum class Kind {
    single,
    /// Two values. `set` gets them with a comma between.
    pair,
    /// `set` is called for each value.
    repeated,
    flag,
  };

  /// Without dashes in front, such as "batch-size".
  std::string name;
  Kind kind = Kind::single;
  bool required = false;
  /// Whether its values stand on the command line without its name.
  bool is_positional = false;
  /// For --help: what stands for the value, what the option does, and its default.
  std::string placeholder;
  std::string help;
  std::string default_text;
  /// Stores a value. Throws an `Error` that gives the value and the remedy.
  std::function<void(const std::string& text)> set;

  /// As --help and messages spell it.
  [[nodiscard]] std::string label() const { return is_positional ? placeholder : "--" + name; }
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

// Each reads all of `text` or throws `Error`.
void parse(const std::string& text, bool& value);
void parse(const std::string& text, int& value);
void parse(const std::string& text, std::int64_t& value);
void parse(const std::string& text, Seed& value);
void parse(const std::string& text, double& value);
/// A leading "~/" stands for the home folder, since no shell expands it in a config file.
void parse(const std::string& text, std::string& value);
void parse(const std::string& text, std::filesystem::path& value);
template <NamedEnum E>
void parse(const std::string& text, E& value) {
  value = from_name<E>("choice", text);
}
template <class T>
void parse(const std::string& text, std::optional<T>& value) {
  parse(text, value.emplace());
}
template <class T>
void parse(const std::string& text, std::vector<T>& values) {
  parse(text, values.emplace_back());
}

[[nodiscard]] std::string number_text(double number);

/// An option that sets `target`, whose present value is its default.
template <class T>
[[nodiscard]] Option option(const std::string& name, const std::string& placeholder, T& target,
                            const std::string& help) {
  Option result{.name = name,
                .placeholder = placeholder,
                .help = help,
                .set = [&target](const std::string& text) { parse(text, target); }};
  if constexpr (NamedEnum<T>) {
    result.default_text = name_of(target);
  } else if constexpr (std::is_same_v<T, std::string>) {
    result.default_text = target;
  } else if constexpr (std::is_arithmetic_v<T>) {
    result.default_text = number_text(target);
  } else if constexpr (requires { target.emplace_back(); }) {
    result.kind = Option::Kind::repeated;
  }
  return result;
}

/// The parts of `text`, without the spaces around each.
[[nodiscard]] std::vector<std::string> split(const std::string& text, char separator);

/// An option whose values may come one by one, or with commas between them.
template <class T>
[[nodiscard]] Option list_option(const std::string& name, const std::string& placeholder,
                                 std::vector<T>& target, const std::string& help) {
  Option result = option(name, placeholder, target, help);
  result.set = [&target](const std::string& text) {
    for (const std::string& part : split(text, ',')) parse(part, target);
  };
  return result;
}

/// Such as "adamw|sgd".
template <NamedEnum E>
[[nodiscard]] std::string names_in() {
  std::string names;
  for (const std::string_view name : names_of(E{})) {
    names.append(names.empty() ? "" : "|").append(name);
  }
  return names;
}

/// An option for an enum, or an optional one.
template <NamedEnum E, class Target>
[[nodiscard]] Option choice(const std::string& name, Target& target, const std::string& help) {
  return option(name, names_in<E>(), target, help);
}

/// --name and --no-name, for a `bool` or an optional one.
template <class T>
[[nodiscard]] Option flag(const std::string& name, T& target, const std::string& help) {
  Option result = option(name, "", target, help);
  result.kind = Option::Kind::flag;
  result.default_text = std::optional<bool>(target).value_or(false) ? "on" : "";
  return result;
}

[[nodiscard]] Option required(Option option);
[[nodiscard]] Option positional(Option option);
/// `option`, which now also sets `given`.
[[nodiscard]] Option noting(Option option, bool& given);

}  // namespace bnnopt::cli
