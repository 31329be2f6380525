#include "learn/softmax.hpp"

#include <Eigen/Core>

namespace bnnopt {

void add_softmax(std::span<const float> logits, double temperature, float weight,
                 std::span<float> sum) {
  const Eigen::Index classes = std::ssize(sum);
  const Eigen::Map<const Eigen::ArrayXXf> rows(logits.data(), classes,
                                               std::ssize(logits) / classes);
  Eigen::ArrayXXf powers(classes, rows.cols());
  for (Eigen::Index row = 0; row < rows.cols(); ++row)
    powers.col(row) = rows.col(row) - rows.col(row).maxCoeff();
  // The floor keeps the results clear of denormal numbers, which are slow.
  powers = (powers * static_cast<float>(1 / temperature)).max(-70.0F).exp();
  Eigen::Map<Eigen::ArrayXf> total(sum.data(), classes);
  for (Eigen::Index row = 0; row < rows.cols(); ++row)
    total += powers.col(row) * (weight / powers.col(row).sum());
}

}  // namespace bnnopt
