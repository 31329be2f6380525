#pragma once

#include <cstdlib>

namespace bnnopt::cli {

/// OpenMP reads this when a plugin loads it. By default a waiting thread spins for milliseconds,
/// which slows training several times as soon as another process takes a core.
inline void limit_spinning() {
  if (std::getenv("OMP_WAIT_POLICY") == nullptr) setenv("GOMP_SPINCOUNT", "10000", 0);
}

}  // namespace bnnopt::cli
