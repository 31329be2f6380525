#include "bnnopt/plugins/onednn.hpp"

#include "train/trainer.hpp"

namespace bnnopt {

void register_onednn(Registry& registry) { registry.trainers.add("onednn", onednn::make_trainer); }

}  // namespace bnnopt
