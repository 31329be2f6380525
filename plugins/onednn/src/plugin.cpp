#include "bnnopt/plugins/onednn.hpp"

#include "infer/evaluator.hpp"
#include "train/trainer.hpp"

namespace bnnopt {

void register_onednn(Registry& registry) {
  registry.trainers.add("onednn", onednn::make_trainer);
  registry.evaluators.add("onednn", onednn::make_evaluator);
}

}  // namespace bnnopt
