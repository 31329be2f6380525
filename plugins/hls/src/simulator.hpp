#pragma once

#include "bnnopt/hardware/emitter.hpp"

namespace bnnopt::hls {

/// `Emitter::simulate`: compiles the test bench, and runs one copy of it per thread.
[[nodiscard]] Simulation simulate(const std::filesystem::path& folder,
                                  const fixed::Network& network, const Images& images,
                                  const RunOptions& options, const ProgressCallback& progress);

}  // namespace bnnopt::hls
