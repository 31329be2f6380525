#include "bnnopt/plugin/descriptor.hpp"

namespace {

void register_good(bnnopt::Registry& registry) {
  registry.trainers.add("good", {});
  registry.evaluators.add("good", {});
}

}  // namespace

BNNOPT_PLUGIN("good", register_good)
