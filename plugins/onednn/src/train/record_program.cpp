#include "train/record_program.hpp"

#include <algorithm>
#include <optional>

#include "bnnopt/base/overloaded.hpp"
#include "bnnopt/ir/topology.hpp"
#include "train/layers/layers.hpp"

namespace bnnopt::onednn {

namespace {

// Finds the nodes that can run as one with the node before them: those that alone read its value.
class Chains {
 public:
  explicit Chains(Recorder& recorder)
      : recorder_(recorder),
        graph_(recorder.graph),
        readers_(readers_of(graph_)),
        recorded_(graph_.size()) {}

  void record_all() {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (recorded_[id]) continue;
      const NodeId last = record_from(id);
      for (NodeId link = id; link != last; link = readers_[link].front()) mark_recorded(link);
      mark_recorded(last);
    }
  }

 private:
  void mark_recorded(NodeId id) {
    recorded_[id] = true;
    for (const NodeId input : graph_[id].inputs) {
      const bool is_done = std::ranges::all_of(
          readers_[input], [&](NodeId reader) -> bool { return recorded_[reader]; });
      if (is_done && !is_exit(input)) recorder_.forget(input);
    }
  }

  [[nodiscard]] bool is_exit(NodeId id) const { return std::ranges::count(graph_.outputs, id) > 0; }

  // Returns the last node of the chain.
  NodeId record_from(NodeId id) {
    const auto alone = [&](auto record) {
      record(recorder_, id);
      return id;
    };
    return std::visit(
        Overloaded{[&](const Input&) {
                     return alone([](Recorder& recorder, NodeId) { record_input(recorder); });
                   },
                   [&](const Conv&) { return from_linear(id); },
                   [&](const Dense&) { return from_linear(id); },
                   [&](const BatchNorm&) { return from_norm(id); },
                   [&](const Activation&) {
                     return is_relu(id) && max_pool_after(id) ? from_pool(id)
                                                              : alone(record_activation);
                   },
                   [&](const Pool&) { return from_pool(id); },
                   [&](const Add&) { return alone(record_add); },
                   [&](const Concat&) { return alone(record_concat); },
                   [&](const Flatten&) { return alone(record_flatten); },
                   [&](const Dropout&) { return alone(record_dropout); }},
        graph_[id].op);
  }

  NodeId from_linear(NodeId id) {
    const std::optional<NodeId> relu = relu_after(id);
    const bool is_pooled = max_pool_after(relu.value_or(id)).has_value();
    if (!is_pooled) {
      record_linear(recorder_, id, relu);
      return relu.value_or(id);
    }
    const PoolChain chain = pool_chain(readers_[id].front());
    if (!has_sparse_gradient(recorder_, chain)) {
      record_linear(recorder_, id, std::nullopt);
      return id;
    }
    record_pooled_conv(recorder_, chain);
    return chain.output;
  }

  NodeId from_norm(NodeId id) {
    NormChain chain{.norm = id, .output = id};
    if (const auto add = next<Add>(id)) {
      const std::vector<NodeId>& terms = graph_[*add].inputs;
      const NodeId other = terms[0] == id ? terms[1] : terms[0];
      if (recorder_.value(other)) chain = {.norm = id, .residual = other, .output = *add};
    }
    if (const auto relu = relu_after(chain.output); relu && !max_pool_after(*relu)) {
      chain.relu = true;
      chain.output = *relu;
    }
    record_norm(recorder_, chain);
    return chain.output;
  }

  NodeId from_pool(NodeId first) {
    const PoolChain chain = pool_chain(first);
    record_pool(recorder_, chain);
    return chain.output;
  }

  // `first` is a pool, or a ReLU before a max-pool.
  [[nodiscard]] PoolChain pool_chain(NodeId first) const {
    const NodeId pool = is_relu(first) ? readers_[first].front() : first;
    const std::optional<NodeId> relu = is_max_pool(pool) ? relu_after(pool) : std::nullopt;
    return {.input = graph_[first].inputs[0],
            .pool = pool,
            .relu = pool != first || relu,
            .output = relu.value_or(pool)};
  }

  template <class Kind>
  [[nodiscard]] std::optional<NodeId> next(NodeId id) const {
    if (readers_[id].size() != 1 || is_exit(id)) return std::nullopt;
    const NodeId reader = readers_[id].front();
    return graph_[reader].as<Kind>() != nullptr ? std::optional(reader) : std::nullopt;
  }

  [[nodiscard]] std::optional<NodeId> relu_after(NodeId id) const {
    const auto reader = next<Activation>(id);
    return reader && is_relu(*reader) ? reader : std::nullopt;
  }

  [[nodiscard]] std::optional<NodeId> max_pool_after(NodeId id) const {
    const auto reader = next<Pool>(id);
    return reader && is_max_pool(*reader) ? reader : std::nullopt;
  }

  [[nodiscard]] bool is_relu(NodeId id) const {
    const auto* activation = graph_[id].as<Activation>();
    return activation != nullptr && activation->function == Function::relu;
  }

  [[nodiscard]] bool is_max_pool(NodeId id) const {
    const auto* pool = graph_[id].as<Pool>();
    return pool != nullptr && pool->reduction == Reduction::max;
  }

  Recorder& recorder_;
  const Graph& graph_;
  std::vector<std::vector<NodeId>> readers_;
  std::vector<bool> recorded_;
};

}  // namespace

Program record_program(Team& team, int worker) {
  Recorder recorder(team, worker);
  Chains(recorder).record_all();
  record_loss(recorder);
  return recorder.finish();
}

}  // namespace bnnopt::onednn
