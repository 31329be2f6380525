#include "passes/exit_head.hpp"

#include <algorithm>
#include <utility>

#include "bnnopt/analysis/blocks.hpp"
#include "bnnopt/analysis/exit_points.hpp"
#include "bnnopt/ir/builder.hpp"
#include "bnnopt/ir/topology.hpp"
#include "passes/share.hpp"

namespace bnnopt {

namespace {

// What a head copies of the backbone.
struct Outline {
  struct Stage {
    NodeId end = 0;
    // That of its convolution with the most weights.
    Window window;
    bool has_norm = false;
  };

  std::vector<Stage> stages;
  // Whether the classifier reads the mean of the last feature map, and not all of it.
  bool averages = false;
  // The outputs of the classifier's blocks, but the last.
  std::vector<NodeId> hidden;
};

Outline outline_of(const Graph& graph) {
  const NodeId logits = graph.outputs.back();
  const std::vector<bool> in_backbone = upstream_of(graph, {logits});
  const auto conv_weights = [&](NodeId id) {
    const auto* conv = graph[id].as<Conv>();
    return in_backbone[id] && conv != nullptr ? conv->weights.size() : 0;
  };
  NodeId last_conv = logits;
  while (last_conv > 0 && conv_weights(last_conv) == 0) --last_conv;

  Outline outline;
  std::vector<Block> classifier = blocks_before(graph, logits);
  std::erase_if(classifier, [&](const Block& block) { return block.input < last_conv; });
  for (std::size_t index = 0; index + 1 < classifier.size(); ++index)
    outline.hidden.push_back(classifier[index].output);
  NodeId features = plain_value(graph, classifier.empty() ? logits : classifier.front().input);
  outline.averages = averages_all(graph[features]);
  if (outline.averages) features = plain_value(graph, graph[features].inputs[0]);

  std::vector<NodeId> ends;
  for (const ExitPoint& point : exit_points(graph)) {
    if (point.ends_stage && point.value < features) ends.push_back(point.value);
  }
  ends.push_back(features);
  for (NodeId id = 1; const NodeId end : ends) {
    Outline::Stage stage{.end = end};
    for (std::int64_t most = 0; id <= end; ++id) {
      stage.has_norm |= in_backbone[id] && graph[id].as<BatchNorm>() != nullptr;
      if (conv_weights(id) <= most) continue;
      most = conv_weights(id);
      stage.window = graph[id].as<Conv>()->window;
    }
    outline.stages.push_back(stage);
  }
  return outline;
}

// Takes `from` positions to about `to`.
WindowAxis shrinking(const WindowAxis& like, int from, int to) {
  return {.size = like.size,
          .stride = std::max(1, (2 * from + to) / (2 * to)),
          .pad_before = (like.size - 1) / 2,
          .pad_after = like.size / 2};
}

}  // namespace

Graph exit_head(const Graph& graph, NodeId point, double width) {
  const Outline outline = outline_of(graph);
  const auto channels_like = [&](NodeId id) {
    return std::max(1, static_cast<int>(share_of(width, graph[id].shape.channels)));
  };
  GraphBuilder net(graph[point].shape);
  NodeId value = GraphBuilder::input();
  for (const auto& [end, like, has_norm] : outline.stages) {
    if (end <= point) continue;
    const Shape from = net.shape(value);
    const Shape to = graph[end].shape;
    const Window window{shrinking(like.y, from.height, to.height),
                        shrinking(like.x, from.width, to.width)};
    value = net.conv(value, channels_like(end), window, {.bias = !has_norm});
    value = net.relu(has_norm ? net.batch_norm(value) : value);
  }
  if (net.shape(value).pixels() > 1)
    value = outline.averages ? net.global_average_pool(value) : net.flatten(value);
  for (const NodeId hidden : outline.hidden) {
    if (hidden > point) value = net.relu(net.dense(value, channels_like(hidden)));
  }
  return net.finish({net.dense(value, graph.classes())}, point).graph;
}

}  // namespace bnnopt
