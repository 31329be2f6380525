#pragma once

#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

/// Offers the data readers "idx" (MNIST's format) and "cifar" (CIFAR-10's binary version).
void register_datasets(Registry& registry);

}  // namespace bnnopt
