#pragma once

#include <filesystem>
#include <optional>

#include "bnnopt/search/trial.hpp"

namespace bnnopt {

// The files through which a search and a job talk, in the job's folder.

/// The trial to run.
inline constexpr const char* job_request = "trial.json";
/// It exists once the job has begun the trial, so that the trial may be to blame for its end.
inline constexpr const char* job_begun = "begun";
/// It exists if the job has stopped since it was asked to.
inline constexpr const char* job_stopped = "stopped";
/// The same trial, complete or failed.
inline constexpr const char* job_result = "result.json";

void write_trial(const std::filesystem::path& file, const Trial& trial);
/// Nothing if the file is missing or damaged.
[[nodiscard]] std::optional<Trial> read_trial(const std::filesystem::path& file);

}  // namespace bnnopt
