#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "array.hpp"
#include "bnnopt/ir/graph.hpp"

namespace bnnopt::onnx_io {

/// What a tensor holds of its layer's value x. Only a `plain` one can feed another layer.
enum class Form {
  plain,
  /// Some function of each element that is no activation, such as half of a spelled-out GELU.
  formula,
  // The steps of a softmax of x.
  maximum,
  shifted,
  exponentials,
  sum,
  log_sum,
  // What those end in.
  probabilities,
  log_probabilities,
  label,
};

/// A tensor as a function of each element of an earlier layer, sampled at fixed points.
struct Curve {
  NodeId source = 0;
  std::vector<double> samples;
};

/// An ONNX tensor: a constant, or a view of a layer's value. Reshaping and transposing change only
/// the view, so they leave no layer behind.
struct Value {
  static constexpr int none = -1;

  /// A constant's numbers. For a view: where each element of one image lies in the layer's value.
  SharedArray array;
  NodeId node = none;
  /// `array` has the length 1 along it. A batch that is fixed at 1 needs none.
  int batch_axis = none;
  Form form = Form::plain;
  /// The earliest source first.
  std::vector<Curve> curves;
  /// The ONNX node at which it ceased to be plain.
  std::string origin;

  [[nodiscard]] static Value constant(Array numbers) { return {share(std::move(numbers))}; }
  [[nodiscard]] bool is_constant() const { return node == none; }
  [[nodiscard]] const Dims& dims() const { return array->dims; }
  [[nodiscard]] int rank() const { return array->rank(); }
  /// The same view of another layer.
  [[nodiscard]] Value of(NodeId layer) const { return {array, layer, batch_axis}; }
  /// Whether a classifier can end in it.
  [[nodiscard]] bool is_result() const {
    return form == Form::plain || form >= Form::probabilities;
  }
  /// Throws `Error` unless it is plain.
  void require_plain() const;
};

/// The axes of a view that run along its layer's rows, columns and channels. One that has the
/// length 1 may have none.
struct Layout {
  int y = Value::none;
  int x = Value::none;
  int channel = Value::none;

  /// The view of a value of `shape` that has this layout.
  [[nodiscard]] Array view(const Shape& shape, int rank) const;
  bool operator==(const Layout&) const = default;
};

/// A layout that `value`, whose layer has `shape`, has and that `suits`. Axes of length 1 allow
/// several, and then the nearest to NCHW comes first.
[[nodiscard]] std::optional<Layout> find_layout(const Value& value, const Shape& shape,
                                                const std::function<bool(const Layout&)>& suits);

/// Axis i of the result is axis `order[i]` of `value`.
[[nodiscard]] Value transposed(Value value, const Dims& order);

}  // namespace bnnopt::onnx_io
