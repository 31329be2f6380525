#pragma once

#include <filesystem>

#include "bnnopt/base/progress.hpp"
#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

/// Trains the trial or the finalist that `explore` has put into the folder `job`, as the program
/// bnnopt-worker does for it. Throws as `serve_job` does.
void work_on(const Registry& registry, const std::filesystem::path& job,
             const ProgressCallback& progress = {});

}  // namespace bnnopt
