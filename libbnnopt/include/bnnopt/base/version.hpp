#pragma once

#include <string_view>

namespace bnnopt {

/// The library's version, such as "0.1.0".
[[nodiscard]] std::string_view version();

}  // namespace bnnopt
