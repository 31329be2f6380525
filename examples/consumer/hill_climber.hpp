#pragma once

#include <bnnopt/plugin/registry.hpp>

/// Offers the optimizer "hill-climber", which takes random steps from the best trial so far.
void register_hill_climber(bnnopt::Registry& registry);
