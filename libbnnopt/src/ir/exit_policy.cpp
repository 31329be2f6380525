#include "bnnopt/ir/exit_policy.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

void validate(const ExitPolicy& policy, int exits) {
  if (std::isnan(policy.threshold) || policy.threshold < 0 || policy.threshold > 1) {
    throw Error(fmt::format("exit-threshold is {}; use a probability from 0 to 1, such as 0.9",
                            policy.threshold));
  }
  if (policy.leaves_early() && exits == 1) {
    throw Error(fmt::format(
        "exit-threshold is {}, but the network has one exit; train it with more exits, or leave "
        "that out",
        policy.threshold));
  }
}

}  // namespace bnnopt
