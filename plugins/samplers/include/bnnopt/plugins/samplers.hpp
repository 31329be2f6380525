#pragma once

#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

/// Offers two optimizers that learn nothing from results. "random" draws points uniformly, on each
/// dimension's own scale. "grid" (DAC'23's method) tries all combinations of 3 evenly spaced values
/// per dimension in a random order, then those of 5, of 9, and so on up to 4,097.
void register_samplers(Registry& registry);

}  // namespace bnnopt
