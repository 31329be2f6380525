#pragma once

#include <filesystem>

#include "flow/explore/runs.hpp"

namespace bnnopt::exploration {

// How a run reaches a job. Only this very version reads the files, so they have no format to keep.

/// What the job leaves in its folder.
inline constexpr const char* trained_model = "trained.bnn";

/// Writes what all jobs share beside the folder `job`. They get no test images.
void write_data(const std::filesystem::path& job, const Splits& splits, const Tensor* soft_targets);
void write_run(const std::filesystem::path& job, const Run& run);

/// Throws `Error` if a file is missing or damaged, or from another version.
[[nodiscard]] std::pair<Run, Splits> read_job(const std::filesystem::path& job);

}  // namespace bnnopt::exploration
