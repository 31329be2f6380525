#include "read/fold.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "bnnopt/ir/topology.hpp"

namespace bnnopt::onnx_io {

namespace {

bool has_padding(const Window& window) {
  return window.y.pad_before + window.y.pad_after + window.x.pad_before + window.x.pad_after > 0;
}

Window with_border(Window window, const Window& border) {
  window.y.pad_before += border.y.pad_before;
  window.y.pad_after += border.y.pad_after;
  window.x.pad_before += border.x.pad_before;
  window.x.pad_after += border.x.pad_after;
  return window;
}

bool shifts(const Affine& step) {
  return std::ranges::any_of(step.offset, [](double offset) { return offset != 0; });
}

bool keeps_order(const Affine& step) { return std::ranges::min(step.scale) > 0; }

void append(Affine& first, const Affine& second) {
  for (std::size_t channel = 0; channel < first.scale.size(); ++channel) {
    first.scale[channel] *= second.scale[channel];
    first.offset[channel] = first.offset[channel] * second.scale[channel] + second.offset[channel];
  }
}

// Each row of `weights` makes one channel.
void append(Tensor& weights, Tensor& bias, const Affine& step) {
  if (bias.empty() && shifts(step)) bias = Tensor({weights.dim(0)});
  for (int channel = 0; channel < weights.dim(0); ++channel) {
    const double scale = step.scale[channel];
    for (float& weight : weights.row(channel)) weight = static_cast<float>(weight * scale);
    if (!bias.empty())
      bias[channel] = static_cast<float>(bias[channel] * scale + step.offset[channel]);
  }
}

void prepend(Node& layer, const Affine& step) {
  Tensor& weights = *layer.weights();
  Tensor& bias = *layer.bias();
  const int filters = weights.dim(0);
  const int depth = weights.dims().back();
  const int groups = layer.as<Conv>() != nullptr ? layer.as<Conv>()->groups : 1;
  if (bias.empty() && shifts(step)) bias = Tensor({filters});
  for (int filter = 0; filter < filters; ++filter) {
    const int first_channel = filter / (filters / groups) * depth;
    double shift = 0;
    for (std::size_t at = 0; float& weight : weights.row(filter)) {
      // Behind a flatten the channels repeat.
      const std::size_t channel = (first_channel + at++ % depth) % step.scale.size();
      shift += weight * step.offset[channel];
      weight = static_cast<float>(weight * step.scale[channel]);
    }
    if (!bias.empty()) bias[filter] = static_cast<float>(bias[filter] + shift);
  }
}

class Folder {
 public:
  Folder(Draft& draft, NodeId output)
      : draft_(draft),
        graph_(draft.graph),
        input_step_(Affine::uniform(graph_.input_shape().channels, 1, 0)) {
    graph_.outputs = {output};
    const std::vector<bool> needed = upstream_of(graph_, {output});
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!needed[id]) graph_[id].inputs.clear();
    }
    readers_ = readers_of(graph_);
  }

  Preprocessing run() && {
    for (const NodeId pad : draft_.pads | std::views::reverse) {
      if (is_in_use(pad)) fold_pad(pad);
    }
    // The layer before a step takes it whatever its padding, so that comes first.
    for (const auto& [id, step] : draft_.steps) {
      if (is_in_use(id) && fold_back(graph_[id].inputs[0], step)) bypass(id);
    }
    for (const auto& [id, step] : draft_.steps) {
      if (!is_in_use(id)) continue;
      if (readers_take(id, step)) {
        fold_forward(id, step);
        bypass(id);
      } else {
        graph_[id].op = step.as_conv();
      }
    }
    return preprocessing();
  }

 private:
  [[nodiscard]] bool is_in_use(NodeId id) const { return !graph_[id].inputs.empty(); }

  void bypass(NodeId id) {
    graph_.redirect(id, graph_[id].inputs[0]);
    graph_[id].inputs.clear();
    readers_ = readers_of(graph_);
  }

  [[nodiscard]] bool is_never_negative(NodeId id) const {
    while (graph_[id].as<Pool>() != nullptr || graph_[id].as<Dropout>() != nullptr)
      id = graph_[id].inputs[0];
    const auto* op = graph_[id].as<Activation>();
    return op != nullptr &&
           (op->function == Function::relu || op->function == Function::relu6 ||
            op->function == Function::sigmoid || op->function == Function::hard_sigmoid);
  }

  [[nodiscard]] bool takes_border(const Pool& pool, const Window& border, NodeId source) const {
    const auto [y, x] = with_border(pool.window, border);
    if (std::max(y.pad_before, y.pad_after) >= y.size ||
        std::max(x.pad_before, x.pad_after) >= x.size)
      return false;
    return pool.reduction == Reduction::max ? is_never_negative(source)
                                            : pool.counts_padding || !has_padding(pool.window);
  }

  void fold_pad(NodeId pad) {
    const Window border = std::get<Conv>(graph_[pad].op).window;
    const NodeId source = graph_[pad].inputs[0];
    for (const NodeId id : readers_[pad]) {
      Node& reader = graph_[id];
      if (auto* conv = reader.as<Conv>(); conv != nullptr && !draft_.steps.contains(id)) {
        conv->window = with_border(conv->window, border);
      } else if (auto* pool = reader.as<Pool>();
                 pool != nullptr && takes_border(*pool, border, source)) {
        pool->window = with_border(pool->window, border);
        pool->counts_padding = pool->reduction == Reduction::average;
      } else {
        continue;
      }
      reader.inputs = {source};
    }
    readers_ = readers_of(graph_);
    if (readers_[pad].empty() && pad != graph_.outputs[0]) bypass(pad);
  }

  bool fold_back(NodeId id, const Affine& step) {
    Node& layer = graph_[id];
    if (readers_[id].size() > 1) return false;
    if (const auto earlier = draft_.steps.find(id); earlier != draft_.steps.end()) {
      append(earlier->second, step);
    } else if (id == 0 && keeps_order(step)) {
      append(input_step_, step);
    } else if (layer.weights() != nullptr) {
      append(*layer.weights(), *layer.bias(), step);
    } else if (auto* norm = layer.as<BatchNorm>()) {
      append(norm->scale, norm->shift, step);
    } else {
      return false;
    }
    return true;
  }

  // Whether `step` can move from the value of `id` into the weights of all that reads it.
  [[nodiscard]] bool readers_take(NodeId id, const Affine& step) const {
    return id != graph_.outputs[0] && std::ranges::all_of(readers_[id], [&](NodeId reader) {
             const Node& node = graph_[reader];
             // Padding is zero, and must not be shifted.
             if (const auto* conv = node.as<Conv>())
               return !draft_.steps.contains(reader) &&
                      !(has_padding(conv->window) && shifts(step));
             if (const auto* pool = node.as<Pool>()) {
               const bool commutes =
                   pool->reduction == Reduction::max
                       ? keeps_order(step)
                       : !(pool->counts_padding && has_padding(pool->window) && shifts(step));
               return commutes && readers_take(reader, step);
             }
             const bool passes = node.as<Flatten>() != nullptr || node.as<Dropout>() != nullptr;
             return node.as<Dense>() != nullptr || (passes && readers_take(reader, step));
           });
  }

  void fold_forward(NodeId id, const Affine& step) {
    for (const NodeId reader : readers_[id]) {
      if (graph_[reader].weights() != nullptr) {
        prepend(graph_[reader], step);
      } else {
        fold_forward(reader, step);
      }
    }
  }

  [[nodiscard]] Preprocessing preprocessing() const {
    const auto& [scale, offset] = input_step_;
    Preprocessing result;
    if (!shifts(input_step_) && std::ranges::count(scale, 1) == std::ssize(scale)) return result;
    for (std::size_t channel = 0; channel < scale.size(); ++channel) {
      result.mean.push_back(static_cast<float>((0 - offset[channel]) / scale[channel]));
      result.deviation.push_back(static_cast<float>(1 / scale[channel]));
    }
    return result;
  }

  Draft& draft_;
  Graph& graph_;
  Affine input_step_;
  std::vector<std::vector<NodeId>> readers_;
};

}  // namespace

Model fold(Draft draft, NodeId output) {
  Preprocessing preprocessing = Folder(draft, output).run();
  return {.graph = std::move(draft.graph),
          .preprocessing = std::move(preprocessing),
          .inactive_dropout = std::move(draft.dropout_rates)};
}

}  // namespace bnnopt::onnx_io
