#pragma once

#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

/// Offers the trainer and the evaluator "onednn", which run on the CPU.
void register_onednn(Registry& registry);

}  // namespace bnnopt
