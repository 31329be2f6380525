#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "bnnopt/flow/explore.hpp"

namespace bnnopt::reporting {

using Json = nlohmann::ordered_json;

/// What every format is made from: `search_json`, with the `export` command of each complete
/// design, and the `correlation` of parameters and metrics.
[[nodiscard]] Json study_of(const ExploreSummary& summary);

/// A row for each trial, and then for each finalist's run.
[[nodiscard]] std::string csv_of(const Json& study);

}  // namespace bnnopt::reporting
