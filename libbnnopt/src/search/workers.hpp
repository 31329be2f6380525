#pragma once

#include <fmt/format.h>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

inline void validate_workers(int workers) {
  constexpr int max_workers = 1024;
  if (workers < 1 || workers > max_workers)
    throw Error(fmt::format("workers is {}; use 1 to {}", workers, max_workers));
}

}  // namespace bnnopt
