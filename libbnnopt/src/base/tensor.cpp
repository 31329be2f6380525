#include "bnnopt/base/tensor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "bnnopt/base/error.hpp"

namespace bnnopt {

namespace {

std::int64_t count_elements(std::span<const int> dims) {
  std::int64_t count = 1;
  for (const int dim : dims) {
    if (dim < 0 || __builtin_mul_overflow(count, dim, &count)) {
      throw Error(fmt::format("a tensor cannot have the dimensions [{}]", fmt::join(dims, ", ")));
    }
  }
  return count;
}

}  // namespace

Tensor::Tensor(std::vector<int> dims, float fill)
    : dims_(std::move(dims)), values_(count_elements(dims_), fill) {}

Tensor::Tensor(std::vector<int> dims, std::vector<float> values)
    : dims_(std::move(dims)), values_(std::move(values)) {
  if (count_elements(dims_) != size()) {
    throw Error(fmt::format("a tensor of dimensions [{}] needs {} values, not {}",
                            fmt::join(dims_, ", "), count_elements(dims_), size()));
  }
}

std::int64_t Tensor::count_nonzero() const { return size() - std::ranges::count(values_, 0.0F); }

Tensor Tensor::select(int axis, std::span<const int> indices) const {
  if (empty()) return *this;
  std::vector<int> dims = dims_;
  dims.at(axis) = static_cast<int>(indices.size());
  Tensor result(std::move(dims));
  const std::int64_t run = count_elements(std::span(dims_).subspan(axis + 1));
  auto target = result.values_.begin();
  for (auto source = values_.begin(); source != values_.end(); source += dim(axis) * run) {
    for (const int index : indices) target = std::copy_n(source + index * run, run, target);
  }
  return result;
}

}  // namespace bnnopt
