#pragma once

#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

/// Offers the data readers "idx" (MNIST's format), "cifar" (the binary versions of CIFAR-10 and
/// CIFAR-100) and "svhn" (its cropped digits).
void register_datasets(Registry& registry);

}  // namespace bnnopt
