#pragma once

#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

/// Offers the data readers "idx" (MNIST's format), "cifar" (the binary versions of CIFAR-10 and
/// CIFAR-100), "svhn" (its cropped digits), "images" (a folder of PNG or JPEG files per class),
/// "numpy" (.npz and .npy) and "csv".
void register_datasets(Registry& registry);

}  // namespace bnnopt
