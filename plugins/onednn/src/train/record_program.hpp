#pragma once

#include "train/program.hpp"
#include "train/team.hpp"

namespace bnnopt::onednn {

/// The program of worker `worker`, with chains of nodes fused wherever the graph allows.
[[nodiscard]] Program record_program(Team& team, int worker);

}  // namespace bnnopt::onednn
