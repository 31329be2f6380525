#pragma once

#include "bnnopt/ir/model.hpp"
#include "read/draft.hpp"

namespace bnnopt::onnx_io {

/// Merges the draft's pads and affine steps into the layers beside them, or into the preprocessing,
/// wherever that is exact. The others stay depthwise convolutions. The graph has the one exit
/// `output`, and still needs `tidy`.
[[nodiscard]] Model fold(Draft draft, NodeId output);

}  // namespace bnnopt::onnx_io
