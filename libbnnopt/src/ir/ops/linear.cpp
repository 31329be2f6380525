#include "ir/ops/linear.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <Eigen/Core>

#include <algorithm>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

void require_weights(const Tensor& weights, const Tensor& bias, std::span<const int> row_dims) {
  if (weights.empty() || weights.dims().empty() ||
      !std::ranges::equal(std::span(weights.dims()).subspan(1), row_dims)) {
    throw Error(fmt::format("its input needs weights of dimensions [outputs, {}], not [{}]",
                            fmt::join(row_dims, ", "), fmt::join(weights.dims(), ", ")));
  }
  if (!bias.empty() && bias.dims() != std::vector{weights.dim(0)}) {
    throw Error(fmt::format("it has {} outputs but {} biases", weights.dim(0), bias.size()));
  }
}

void apply_weights(const Tensor& weights, const Tensor& bias, int first, int count,
                   std::span<const double> inputs, std::span<double> outputs) {
  // Eigen is column-major, so each of our rows is one of its columns.
  const Eigen::Index depth = weights.row_size();
  const Eigen::Index rows = std::ssize(inputs) / depth;
  const Eigen::MatrixXd filters =
      Eigen::Map<const Eigen::MatrixXf>(weights.row(first).data(), depth, count).cast<double>();
  Eigen::Map<Eigen::MatrixXd> all(outputs.data(), weights.dim(0), rows);
  auto result = all.middleRows(first, count);
  result.noalias() =
      filters.transpose() * Eigen::Map<const Eigen::MatrixXd>(inputs.data(), depth, rows);
  if (bias.empty()) return;
  result.colwise() +=
      Eigen::Map<const Eigen::VectorXf>(&bias.values()[first], count).cast<double>();
}

}  // namespace bnnopt
