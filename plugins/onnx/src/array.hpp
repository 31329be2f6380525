#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "bnnopt/base/tensor.hpp"

namespace bnnopt::onnx_io {

using Dims = std::vector<std::int64_t>;

/// An ONNX tensor of any type, row-major. Doubles hold every weight and every shape exactly.
struct Array {
  Dims dims;
  std::vector<double> values;
  bool integer = false;

  [[nodiscard]] static Array of_integers(const Dims& list);
  [[nodiscard]] static Array of(const Tensor& tensor);
  /// 0, 1, 2, ...
  [[nodiscard]] static Array counting(Dims dims);

  [[nodiscard]] int rank() const { return static_cast<int>(dims.size()); }
  [[nodiscard]] std::int64_t size() const { return std::ssize(values); }
  /// The values, with those that stand for "no limit" cut to ±2^61.
  [[nodiscard]] Dims integers() const;
  /// Throws `Error` if a value is not a finite float.
  [[nodiscard]] Tensor tensor() const;

  bool operator==(const Array&) const = default;
};

using SharedArray = std::shared_ptr<const Array>;
[[nodiscard]] inline SharedArray share(Array array) {
  return std::make_shared<const Array>(std::move(array));
}

/// A few bytes of a file can ask for a tensor of any size. None that is computed, and no layer's
/// value for one image, may have more elements than this.
inline constexpr std::int64_t max_computed_size = std::int64_t{1} << 24;
inline constexpr std::int64_t no_limit = std::int64_t{1} << 61;

/// Throws `Error` if a dimension is negative, or if there are more than `limit` elements.
std::int64_t element_count(const Dims& dims, std::int64_t limit = no_limit);
/// Such as "[1, 3, 32, 32]".
[[nodiscard]] std::string text_of(const Dims& dims);
/// `axis`, which counts from the end if it is negative. Throws `Error` if there is no such axis.
[[nodiscard]] int axis_in(std::int64_t axis, int rank);
[[nodiscard]] std::set<int> axes_in(const Dims& axes, int rank);
[[nodiscard]] Dims strides_of(const Dims& dims);

/// The array whose element (i, j, ...) is `first` + i * strides[0] + j * strides[1] + ...
[[nodiscard]] Array positions(const Dims& dims, const Dims& strides, std::int64_t first = 0);
/// The elements of `array` at `places`.
[[nodiscard]] Array picked(const Array& array, Array places);
/// Axis i of the result is axis `order[i]` of `array`.
[[nodiscard]] Array transposed(const Array& array, const Dims& order);
/// NumPy's rule. Both throw `Error` if the dimensions do not fit.
[[nodiscard]] Dims broadcast_dims(Dims left, Dims right);
[[nodiscard]] Array broadcast(const Array& array, const Dims& dims);
[[nodiscard]] Array concatenated(const std::vector<SharedArray>& parts, int axis);

}  // namespace bnnopt::onnx_io
