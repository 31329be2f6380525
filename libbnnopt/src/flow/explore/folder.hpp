#pragma once

#include <filesystem>
#include <string>

#include "bnnopt/search/study.hpp"

namespace bnnopt::exploration {

// A run's name serves for its note in the study and for its files.
inline constexpr const char* baseline_run = "baseline";
[[nodiscard]] std::string trial_run(int number);
[[nodiscard]] std::string finalist_run(int number);

[[nodiscard]] std::filesystem::path model_path(const std::filesystem::path& folder,
                                               const std::string& run);
[[nodiscard]] std::filesystem::path checkpoint_path(const std::filesystem::path& folder,
                                                    const std::string& run);
/// Holds the data for the jobs, and their own folders.
[[nodiscard]] std::filesystem::path jobs_path(const std::filesystem::path& folder);

/// Deletes a file or a folder. One that stays does not warrant ending the search.
void discard(const std::filesystem::path& path);
/// Deletes the halves of files that a killed search was writing.
void discard_partial_files(const std::filesystem::path& folder);
/// Deletes the jobs' files, and all checkpoints but those of the study's pending trials.
void discard_working_files(const std::filesystem::path& folder, const Study& study);

}  // namespace bnnopt::exploration
