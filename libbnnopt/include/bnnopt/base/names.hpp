#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace bnnopt {

/// An enum whose values have names in files and on the command line. It declares
/// `names_of(E)` beside itself, which lists the names in the order of the values.
template <class E>
concept NamedEnum = requires(E value) { names_of(value).size(); };

/// Position of `text` in `names`, whatever its letter case and with `_` standing for `-`.
/// Throws an `Error` that calls it a `what` and lists the names.
[[nodiscard]] std::size_t find_name(std::string_view what, std::string_view text,
                                    std::span<const std::string_view> names);

template <NamedEnum E>
[[nodiscard]] std::string_view name_of(E value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <NamedEnum E>
[[nodiscard]] E from_name(std::string_view what, std::string_view text) {
  return static_cast<E>(find_name(what, text, names_of(E{})));
}

}  // namespace bnnopt
