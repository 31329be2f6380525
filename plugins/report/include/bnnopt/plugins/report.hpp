#pragma once

#include "bnnopt/plugin/registry.hpp"

namespace bnnopt {

/// Offers the reporters "html" (report.html, a page that needs no other file and no network),
/// "csv" (trials.csv) and "json" (trials.json).
void register_report(Registry& registry);

}  // namespace bnnopt
