#include "infer/schedule.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "bnnopt/base/error.hpp"
#include "bnnopt/base/overloaded.hpp"
#include "bnnopt/ir/topology.hpp"
#include "infer/steps.hpp"

namespace bnnopt::onednn::infer {

namespace {

std::optional<Rectifier> as_rectifier(const Activation& activation) {
  switch (activation.function) {
    case Function::relu:
      return Rectifier{.slope = 0};
    case Function::relu6:
      return Rectifier{.slope = 0, .ceiling = 6};
    case Function::leaky_relu:
      return Rectifier{.slope = static_cast<float>(activation.slope)};
    case Function::sigmoid:
    case Function::tanh:
    case Function::elu:
    case Function::selu:
    case Function::hard_sigmoid:
    case Function::hard_swish:
    case Function::silu:
    case Function::gelu:
    case Function::gelu_tanh:
      break;
  }
  return std::nullopt;
}

// A layer with the add and the activation that run inside it.
struct Fusion {
  NodeId layer = 0;
  std::optional<NodeId> residual;
  Rectifier rectifier;
};

class Scheduler {
 public:
  Scheduler(const Network& network, int images, Workspace& workspace)
      : network_(network), graph_(network.graph), images_(images), workspace_(workspace) {
    find_fusions();
  }

  Schedule run() && {
    made_[{0, false}] = &schedule_.values.emplace_back(Value{graph_.input_shape(), images_});
    for (const NodeId exit : graph_.outputs) {
      // With several groups of passes, only the last group's values are left from earlier exits.
      if (network_.chunk.passes < network_.passes) {
        std::erase_if(made_, [](const auto& entry) { return entry.first.second; });
        std::erase_if(reordered_, [](const auto& entry) { return entry.first.second; });
      }
      schedule_.stages.emplace_back();
      const std::vector<bool> needed = upstream_of(graph_, {exit});
      for (NodeId id = 0; id <= exit; ++id) {
        if (!needed[id] || absorbed_[id] || made_.contains({id, is_stochastic(id)})) continue;
        per_pass_ = is_stochastic(id);
        made_[{id, per_pass_}] = compute(id);
      }
      schedule_.stages.back().logits = made_.at({exit, is_stochastic(exit)});
    }
    find_carried();
    return std::move(schedule_);
  }

 private:
  // A node, and whether its value has an item per pass.
  using Key = std::pair<NodeId, bool>;

  [[nodiscard]] bool is_stochastic(NodeId id) const { return network_.split.stochastic[id]; }

  void find_fusions() {
    absorbed_.resize(graph_.size());
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      if (node.weights() != nullptr) fusions_[id] = {.layer = id};
      const auto* activation = node.as<Activation>();
      const auto rectifier = activation != nullptr ? as_rectifier(*activation) : std::nullopt;
      if (!rectifier && node.as<Add>() == nullptr) continue;
      for (const NodeId input : node.inputs) {
        if (!fusions_.contains(input) || graph_[input].as<Activation>() != nullptr ||
            network_.readers[input].size() > 1 || std::ranges::count(graph_.outputs, input) > 0 ||
            is_stochastic(input) != is_stochastic(id) || (!rectifier && fusions_[input].residual))
          continue;
        Fusion& fusion = fusions_[id] = fusions_[input];
        if (rectifier) {
          fusion.rectifier = *rectifier;
        } else {
          fusion.residual = node.inputs[node.inputs[0] == input ? 1 : 0];
        }
        absorbed_[input] = true;
        break;
      }
    }
  }

  void find_carried() {
    std::set<const Value*> live;
    for (auto index = std::ssize(schedule_.stages) - 1; index >= 0; --index) {
      Stage& stage = schedule_.stages[index];
      live.insert(stage.logits);
      for (const auto* tasks : {&stage.once, &stage.per_group}) {
        for (const Task& task : *tasks) live.insert(task.inputs.begin(), task.inputs.end());
      }
      for (const auto* tasks : {&stage.once, &stage.per_group}) {
        for (const Task& task : *tasks) live.erase(task.output);
      }
      for (const Value& value : schedule_.values) {
        if (live.contains(&value)) stage.carried.push_back(&value);
      }
    }
  }

  const Value* new_value(const Shape& shape, Order order) {
    const int items = per_pass_ ? images_ * network_.chunk.passes : images_;
    return &schedule_.values.emplace_back(Value{shape, items, order});
  }

  const Value* add(Task task, bool per_pass) {
    Stage& stage = schedule_.stages.back();
    return (per_pass ? stage.per_group : stage.once).emplace_back(std::move(task)).output;
  }

  // The value of `id` with as many items as the node that is being computed.
  const Value* read(NodeId id) {
    const Value*& value = made_[{id, per_pass_}];
    if (value == nullptr) {
      const Value* cached = made_.at({id, false});
      const Value* copies = new_value(cached->shape, cached->order);
      value = add({repeat_step(*cached, *copies), {cached}, copies}, true);
    }
    return value;
  }

  const Value* read(NodeId id, Order order) {
    const Value* value = read(id);
    if (value->order == order) return value;
    const Value*& other = reordered_[{id, per_pass_}];
    if (other == nullptr) {
      other = new_value(value->shape, order);
      add({reorder_step(*value, *other), {value}, other}, per_pass_);
    }
    return other;
  }

  const Value* compute_layer(const Fusion& fusion) {
    Layer& layer = *network_.layers[fusion.layer];
    LayerCall call{.input = read(graph_[fusion.layer].inputs[0], layer.order()),
                   .rectifier = fusion.rectifier};
    Task task{.inputs = {call.input}};
    if (fusion.residual) {
      call.residual = task.inputs.emplace_back(read(*fusion.residual, layer.order()));
      if (layer.order() == Order::channels_last && call.residual != call.input)
        task.donor = call.residual;
    }
    task.output = call.output = new_value(graph_[fusion.layer].shape, layer.order());
    auto [step, name] = layer.make_kernel(call, workspace_);
    task.step = std::move(step);
    schedule_.kernels[fusion.layer] = std::move(name);
    return add(std::move(task), per_pass_);
  }

  const Value* compute(NodeId id) {
    if (fusions_.contains(id)) return compute_layer(fusions_[id]);
    const Node& node = graph_[id];
    const Value& input = *read(node.inputs[0]);
    const Value& output = *new_value(node.shape, input.order);
    Task task{.output = &output};
    for (const NodeId source : node.inputs) task.inputs.push_back(read(source, input.order));
    const auto scheduled_elsewhere = [&]() -> Step {
      throw InternalError("layer '" + node.name + "' has no step of its own");
    };
    task.step = std::visit(
        Overloaded{
            [&](const Input&) { return scheduled_elsewhere(); },
            [&](const Conv&) { return scheduled_elsewhere(); },
            [&](const Dense&) { return scheduled_elsewhere(); },
            [&](const BatchNorm& op) { return batch_norm_step(op, input, output); },
            [&](const Activation& op) { return activation_step(op, input, output, workspace_); },
            [&](const Pool& op) { return pool_step(op, input, output, workspace_); },
            [&](const Add&) { return add_step(input, *task.inputs[1], output); },
            [&](const Concat&) { return concat_step(task.inputs, output); },
            [&](const Flatten&) { return flatten_step(input, output); },
            [&](const Dropout& op) { return dropout_step(op, input, output, workspace_); }},
        node.op);
    return add(std::move(task), per_pass_);
  }

  const Network& network_;
  const Graph& graph_;
  int images_;
  Workspace& workspace_;
  // By the last node of each.
  std::map<NodeId, Fusion> fusions_;
  std::vector<bool> absorbed_;
  std::map<Key, const Value*> made_;
  std::map<Key, const Value*> reordered_;
  bool per_pass_ = false;
  Schedule schedule_;
};

}  // namespace

Schedule make_schedule(const Network& network, int images, Workspace& workspace) {
  return Scheduler(network, images, workspace).run();
}

}  // namespace bnnopt::onednn::infer
