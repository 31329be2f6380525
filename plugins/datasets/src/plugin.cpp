#include "bnnopt/plugins/datasets.hpp"
#include "readers.hpp"

namespace bnnopt {

void register_datasets(Registry& registry) {
  registry.readers.add("idx", datasets::make_idx_reader());
  registry.readers.add("cifar", datasets::make_cifar_reader());
  registry.readers.add("svhn", datasets::make_svhn_reader());
  registry.readers.add("images", datasets::make_image_reader());
  registry.readers.add("numpy", datasets::make_numpy_reader());
  registry.readers.add("csv", datasets::make_csv_reader());
}

}  // namespace bnnopt
