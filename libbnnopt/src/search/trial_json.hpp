#pragma once

#include "base/checked_json.hpp"
#include "bnnopt/search/trial.hpp"

namespace bnnopt {

BNNOPT_JSON_OPTIONAL_FIELDS(Trial, number, state, params, metrics, identity, message, seconds,
                            origin, plan)

}  // namespace bnnopt
