#pragma once

#include <filesystem>
#include <string>

#include "bnnopt/flow/explore.hpp"

// A study's results for people to read.
namespace bnnopt::cli {

/// One trial or finalist.
[[nodiscard]] std::string result_line(const DesignResult& result, CostMetric cost);
/// `best_model` is where the best design can be found.
[[nodiscard]] std::string study_text(const ExploreSummary& summary,
                                     const std::filesystem::path& best_model);

}  // namespace bnnopt::cli
