#pragma once

#include <cstdint>

#include "bnnopt/base/mask.hpp"
#include "bnnopt/ir/ops/dropout.hpp"

namespace bnnopt::onednn {

/// Writes what `op` multiplies each of `units` units by under `key`: 0 or its gain.
using MaskKernel = void (*)(const Dropout& op, const MaskKey& key, std::int64_t units,
                            float* factors);
[[nodiscard]] MaskKernel mask_kernel();

}  // namespace bnnopt::onednn
