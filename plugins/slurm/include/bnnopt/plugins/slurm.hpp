#pragma once

#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

/// Offers the executor "slurm", which runs each trial as a batch job through the sbatch, squeue and
/// scancel on the PATH. Each of `JobOptions::options` is a long option of sbatch, without dashes.
void register_slurm(Registry& registry);

}  // namespace bnnopt
