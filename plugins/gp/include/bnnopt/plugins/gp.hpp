#pragma once

#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

/// Offers the optimizer "gp": Gaussian processes of the score, of each constraint and of failure,
/// with log expected improvement weighted by the probability of being feasible. For a whole front
/// it models each term, and what improves is the hypervolume.
void register_gp(Registry& registry);

}  // namespace bnnopt
