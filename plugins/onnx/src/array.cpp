#include "array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "bnnopt/base/error.hpp"

namespace bnnopt::onnx_io {

namespace {

constexpr int max_rank = 8;

Error misfit(const Dims& left, const Dims& right) {
  return Error{fmt::format("its tensors of {} and {} do not fit together; export the model again",
                           text_of(left), text_of(right))};
}

}  // namespace

Array Array::of_integers(const Dims& list) {
  return {{std::ssize(list)}, {list.begin(), list.end()}, true};
}

Array Array::of(const Tensor& tensor) {
  return {{tensor.dims().begin(), tensor.dims().end()},
          {tensor.values().begin(), tensor.values().end()}};
}

Array Array::counting(Dims dims) {
  Array array = positions({element_count(dims)}, {1});
  array.dims = std::move(dims);
  return array;
}

Dims Array::integers() const {
  constexpr auto limit = static_cast<double>(no_limit);
  Dims list;
  for (const double value : values) {
    if (value != std::trunc(value))
      throw Error(fmt::format("it has {} for a whole number; export the model again", value));
    list.push_back(static_cast<std::int64_t>(std::clamp(value, -limit, limit)));
  }
  return list;
}

Tensor Array::tensor() const {
  const auto fits = [](double value) {
    return std::abs(value) <= std::numeric_limits<float>::max();
  };
  if (values.empty() || !std::ranges::all_of(values, fits))
    throw Error("its weights are empty or not finite; check that training did not diverge");
  return {std::vector<int>(dims.begin(), dims.end()),
          std::vector<float>(values.begin(), values.end())};
}

std::int64_t element_count(const Dims& dims, std::int64_t limit) {
  if (std::ssize(dims) > max_rank) {
    throw Error(fmt::format("it has a tensor of {} axes, and the limit is {}; check the file",
                            dims.size(), max_rank));
  }
  // An empty tensor's other dimensions must not overflow its strides either.
  std::int64_t count = 1;
  for (const std::int64_t dim : dims) {
    if (dim < 0 || dim > limit / count) {
      throw Error(
          fmt::format("it claims a tensor of {}, and the limit is {} elements; check the file",
                      text_of(dims), limit));
    }
    count *= std::max<std::int64_t>(dim, 1);
  }
  return std::ranges::count(dims, 0) > 0 ? 0 : count;
}

std::string text_of(const Dims& dims) { return fmt::format("[{}]", fmt::join(dims, ", ")); }

int axis_in(std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank)
    throw Error(fmt::format("it names axis {} of {}; export the model again", axis, rank));
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::set<int> axes_in(const Dims& axes, int rank) {
  std::set<int> found;
  for (const std::int64_t axis : axes) found.insert(axis_in(axis, rank));
  return found;
}

Dims strides_of(const Dims& dims) {
  Dims strides(dims.size(), 1);
  for (auto axis = std::ssize(dims) - 1; axis > 0; --axis)
    strides[axis - 1] = strides[axis] * dims[axis];
  return strides;
}

Array positions(const Dims& dims, const Dims& strides, std::int64_t first) {
  Array array{dims, std::vector<double>(element_count(dims))};
  if (array.values.empty()) return array;
  array.values[0] = static_cast<double>(first);
  std::int64_t done = 1;
  for (int axis = array.rank() - 1; axis >= 0; done *= dims[axis--]) {
    for (std::int64_t at = done; at < done * dims[axis]; ++at)
      array.values[at] = array.values[at - done] + static_cast<double>(strides[axis]);
  }
  return array;
}

Array picked(const Array& array, Array places) {
  for (double& place : places.values) place = array.values[static_cast<std::size_t>(place)];
  places.integer = array.integer;
  return places;
}

Array transposed(const Array& array, const Dims& order) {
  if (!std::ranges::is_permutation(order, Array::counting({array.rank()}).integers()))
    throw misfit(array.dims, order);
  const Dims old_strides = strides_of(array.dims);
  Dims dims;
  Dims strides;
  for (const std::int64_t axis : order) {
    dims.push_back(array.dims[axis]);
    strides.push_back(old_strides[axis]);
  }
  return picked(array, positions(dims, strides));
}

Dims broadcast_dims(Dims left, Dims right) {
  if (left.size() < right.size()) left.swap(right);
  Dims dims = left;
  for (std::size_t axis = left.size() - right.size(); const std::int64_t dim : right) {
    if (dims[axis] == 1) dims[axis] = dim;
    if (dim != 1 && dim != dims[axis]) throw misfit(left, right);
    ++axis;
  }
  return dims;
}

Array broadcast(const Array& array, const Dims& dims) {
  if (broadcast_dims(array.dims, dims) != dims) throw misfit(array.dims, dims);
  Dims strides = strides_of(array.dims);
  for (int axis = 0; axis < array.rank(); ++axis) {
    if (array.dims[axis] == 1) strides[axis] = 0;
  }
  strides.insert(strides.begin(), dims.size() - strides.size(), 0);
  return picked(array, positions(dims, strides));
}

Array concatenated(const std::vector<SharedArray>& parts, int axis) {
  Array whole{.dims = parts.front()->dims, .integer = parts.front()->integer};
  whole.dims[axis] = 0;
  for (const SharedArray& part : parts) {
    Dims dims = part->dims;
    if (part->rank() == whole.rank()) dims[axis] = whole.dims[axis];
    if (dims != whole.dims) throw misfit(parts.front()->dims, part->dims);
    whole.dims[axis] += part->dims[axis];
    element_count(whole.dims, max_computed_size);
  }
  const std::int64_t rows = element_count(Dims(whole.dims.begin(), whole.dims.begin() + axis));
  for (std::int64_t row = 0; row < rows; ++row) {
    for (const SharedArray& part : parts) {
      const auto first = part->values.begin() + row * (part->size() / rows);
      whole.values.insert(whole.values.end(), first, first + part->size() / rows);
    }
  }
  return whole;
}

}  // namespace bnnopt::onnx_io
