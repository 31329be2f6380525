#pragma once

#include <string>

#include "bnnopt/flow/explore.hpp"

// Results as JSON objects. Scripts rely on these keys, so add to them and rename none.
namespace bnnopt {

[[nodiscard]] std::string metrics_json(const Metrics& metrics);

/// The entries of "trials" leave out the data for diagrams.
[[nodiscard]] std::string search_json(const ExploreSummary& summary);

}  // namespace bnnopt
