#pragma once

#include <memory>

#include "bnnopt/data/reader.hpp"

namespace bnnopt::datasets {

[[nodiscard]] std::shared_ptr<const DataReader> make_idx_reader();
[[nodiscard]] std::shared_ptr<const DataReader> make_cifar_reader();
[[nodiscard]] std::shared_ptr<const DataReader> make_svhn_reader();
[[nodiscard]] std::shared_ptr<const DataReader> make_image_reader();
[[nodiscard]] std::shared_ptr<const DataReader> make_numpy_reader();
[[nodiscard]] std::shared_ptr<const DataReader> make_csv_reader();

}  // namespace bnnopt::datasets
