#include "bnnopt/base/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

std::size_t find_name(std::string_view what, std::string_view text,
                      std::span<const std::string_view> names) {
  const auto plain = [](unsigned char letter) {
    return letter == '_' ? '-' : std::tolower(letter);
  };
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (std::ranges::equal(names[index], text, {}, plain, plain)) return index;
  }
  throw Error(
      fmt::format("there is no {} '{}'; choose from {}", what, text, fmt::join(names, ", ")));
}

}  // namespace bnnopt
