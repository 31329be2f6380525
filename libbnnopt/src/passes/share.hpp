#pragma once

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <string_view>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

/// Throws an `Error` that names the option unless `share` is in (0, 1].
inline void require_share(std::string_view option, double share) {
  if (std::isnan(share) || share <= 0 || share > 1)
    throw Error(fmt::format("{} is {}; use more than 0 and at most 1", option, share));
}

/// ⌊share · count⌋, safe against 0.29 x 100 = 28.999....
inline std::int64_t share_of(double share, std::int64_t count) {
  return static_cast<std::int64_t>(std::floor(share * static_cast<double>(count) * (1 + 1e-12)));
}

}  // namespace bnnopt
