#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace bnnopt {

/// A dense, row-major array of floats.
class Tensor {
 public:
  /// No dimensions and no elements.
  Tensor() = default;
  explicit Tensor(std::vector<int> dims, float fill = 0);
  /// Throws `Error` unless `values` has one value for each element.
  Tensor(std::vector<int> dims, std::vector<float> values);

  [[nodiscard]] const std::vector<int>& dims() const { return dims_; }
  [[nodiscard]] int dim(int axis) const { return dims_.at(axis); }
  [[nodiscard]] std::int64_t size() const { return std::ssize(values_); }
  [[nodiscard]] bool empty() const { return values_.empty(); }
  [[nodiscard]] std::int64_t count_nonzero() const;

  [[nodiscard]] std::span<float> values() { return values_; }
  [[nodiscard]] std::span<const float> values() const { return values_; }
  float& operator[](std::int64_t index) { return values_[index]; }
  float operator[](std::int64_t index) const { return values_[index]; }

  /// The elements whose first index is `index`.
  [[nodiscard]] std::span<float> row(std::int64_t index) {
    return values().subspan(index * row_size(), row_size());
  }
  [[nodiscard]] std::span<const float> row(std::int64_t index) const {
    return values().subspan(index * row_size(), row_size());
  }
  [[nodiscard]] std::int64_t row_size() const { return empty() ? 0 : size() / dims_.front(); }

  /// A copy that holds only `indices` along `axis`. An empty tensor stays empty.
  [[nodiscard]] Tensor select(int axis, std::span<const int> indices) const;

  bool operator==(const Tensor&) const = default;

 private:
  std::vector<int> dims_;
  std::vector<float> values_;
};

}  // namespace bnnopt
