#pragma once

#include <map>
#include <string>
#include <vector>

#include "bnnopt/ir/model.hpp"

namespace bnnopt {

struct ConvOptions {
  int groups = 1;
  bool bias = true;
};

/// Makes a network layer by layer. Each call takes its input's id, returns its own, and throws an
/// `Error` that names the layer if the two do not fit. Layers are named conv1, conv2, relu1, ...
class GraphBuilder {
 public:
  explicit GraphBuilder(Shape input);

  [[nodiscard]] static NodeId input() { return 0; }
  [[nodiscard]] Shape shape(NodeId value) const;

  NodeId conv(NodeId value, int filters, const Window& window, const ConvOptions& options = {});
  NodeId dense(NodeId value, int outputs);
  NodeId batch_norm(NodeId value);
  NodeId activation(NodeId value, const Activation& activation);
  NodeId relu(NodeId value);
  NodeId pool(NodeId value, const Pool& pool);
  /// With windows that do not overlap.
  NodeId max_pool(NodeId value, int size);
  NodeId global_average_pool(NodeId value);
  NodeId add(NodeId left, NodeId right);
  NodeId concat(std::vector<NodeId> values);
  NodeId flatten(NodeId value);
  NodeId dropout(NodeId value, double rate, MaskUnit unit = MaskUnit::filter);

  /// The verified model, with random weights and an exit at each of `logits`.
  [[nodiscard]] Model finish(std::vector<NodeId> logits, Seed seed = 0) const;

 private:
  NodeId append(const std::string& prefix, Op op, std::vector<NodeId> inputs);

  Graph graph_;
  std::map<std::string, int> counts_;
};

/// Draws all weights afresh, uniformly and scaled by their fan-in, and resets batch norm.
[[nodiscard]] Model initialize(Model model, Seed seed);

}  // namespace bnnopt
