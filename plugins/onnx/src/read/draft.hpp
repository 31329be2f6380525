#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "read/value.hpp"

namespace bnnopt::onnx_io {

/// x * scale + offset, with one of each per channel.
struct Affine {
  std::vector<double> scale;
  std::vector<double> offset;

  [[nodiscard]] static Affine uniform(int channels, double scale, double offset);
  /// The 1 x 1 depthwise convolution that computes it.
  [[nodiscard]] Conv as_conv() const;
};

/// The graph while it is translated. What has no layer of its own in the IR is a convolution for
/// now, and `fold` merges it into its neighbours where it can.
struct Draft {
  /// Stands for a free batch size in shape arithmetic. It is a prime that no layer's size is
  /// likely to be a multiple of.
  static constexpr std::int64_t free_batch = 1'000'003;

  Graph graph;
  std::int64_t batch = 1;
  std::map<NodeId, Affine> steps;
  /// The layers that only add a border of zeros.
  std::vector<NodeId> pads;
  /// By the layer's name.
  std::map<std::string, double> dropout_rates;
  /// The feature map that a window wanted and did not get. The input may have been meant as one.
  std::optional<Shape> wanted_map;

  [[nodiscard]] Shape shape(const Value& value) const { return graph[value.node].shape; }
  /// With the batch.
  [[nodiscard]] Dims full_dims(const Value& value) const;

  NodeId add(Op op, std::vector<NodeId> inputs);
  NodeId add_step(NodeId input, Affine step);
  /// Only the padding of `border` counts.
  NodeId add_pad(NodeId input, const Window& border);

  /// `layer`, viewed with `layout` and with the rank and the batch axis of `like`.
  [[nodiscard]] Value view(NodeId layer, const Layout& layout, const Value& like) const;
  /// The same tensor, as a view of a vector.
  [[nodiscard]] Value flattened(const Value& value);
  /// `numbers`, which broadcast to `value`, as one for each channel of the view that is returned.
  /// That is `value`, or `flattened` if they differ within its channels.
  [[nodiscard]] std::pair<Value, std::vector<double>> by_channel(const Value& value,
                                                                 const Array& numbers);
  /// `value` with these dimensions, which include the batch. Throws `Error` if they mix images.
  [[nodiscard]] Value reshaped(Value value, Dims dims) const;
};

}  // namespace bnnopt::onnx_io
