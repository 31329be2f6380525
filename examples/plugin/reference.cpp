// A plugin that offers the reference interpreter as an evaluator. To check a backend against it:
//
//   bnnopt predict model.bnn --input x.npy --out p.npy --plugin build/lib/example_plugin.so
//          --evaluator reference

#include <bnnopt/learn/reference.hpp>
#include <bnnopt/plugin/descriptor.hpp>

namespace {

void register_reference(bnnopt::Registry& registry) {
  registry.evaluators.add("reference", bnnopt::make_reference_evaluator);
}

}  // namespace

BNNOPT_PLUGIN("reference", register_reference)
