#include "bnnopt/plugins/datasets.hpp"
#include "readers.hpp"

namespace bnnopt {

void register_datasets(Registry& registry) {
  registry.readers.add("idx", datasets::make_idx_reader());
  registry.readers.add("cifar", datasets::make_cifar_reader());
  registry.readers.add("svhn", datasets::make_svhn_reader());
}

}  // namespace bnnopt
