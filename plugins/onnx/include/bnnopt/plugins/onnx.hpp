#pragma once

#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

/// Offers the model format "onnx". docs/onnx.md says what it reads and writes.
void register_onnx(Registry& registry);

}  // namespace bnnopt
