#include "train/trainer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "bnnopt/base/error.hpp"
#include "bnnopt/learn/evaluator.hpp"
#include "common/cpu.hpp"
#include "common/threads.hpp"
#include "train/record_program.hpp"
#include "train/team_state.hpp"

namespace bnnopt::onednn {

namespace {

class ShardedTrainer : public Trainer {
 public:
  ShardedTrainer(const Graph& graph, const TrainerOptions& options)
      : team_(form_team(graph, options)), weights_(graph.size()), duties_(team_.workers) {
    const ThreadLimit alone(1);
    for (int worker = 0; worker < team_.workers; ++worker)
      programs_.push_back(record_program(team_, worker));
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (const Tensor* weights = team_.graph[id].weights())
        weights_[id] = &team_.parameters.at(weights);
    }
    for (NodeId id = 0; id < std::min<int>(graph.size(), options.weight_types.size()); ++id) {
      const std::optional<FixedType>& type = options.weight_types[id];
      if (type && weights_[id] != nullptr) weights_[id]->round_to(*type);
    }
    share_out_layers();
    ShardedTrainer::set_masks(choose_masks(graph, {}));
  }

  double compute_gradients(const Batch& batch) override {
    const int size = team_.options.batch_size;
    require_shape(team_.graph.input_shape(), batch.images.shape);
    if (batch.images.count != size)
      throw Error(fmt::format("the batch has {} images, but the trainer was made for {}",
                              batch.images.count, size));
    ++team_.batches;
    for (Program& program : programs_) program.run = {.batch = &batch};
    // A program of several phases takes its whole shard in one run.
    for (std::size_t phase = 0; phase < programs_.front().phases.size(); ++phase) {
      for_each_worker(team_.workers, [&](int worker) {
        Run& run = programs_[worker].run;
        const int begin = worker * team_.shard_size;
        const int end = std::min(size, begin + team_.shard_size);
        for (run.first = begin; run.first < end; run.first += team_.run_size) {
          run.images = std::min(team_.run_size, end - run.first);
          run.accumulates = run.first > begin;
          for (const Action& action : programs_[worker].phases[phase]) action(run);
        }
      });
    }
    double loss = 0;
    for (const Program& program : programs_) loss += program.run.loss;
    return loss / size;
  }

  void update(double learning_rate) override {
    const UpdateStep decaying{team_.options.update, learning_rate, ++updates_};
    UpdateStep exempt = decaying;
    exempt.rule.weight_decay = 0;
    for_each_worker(team_.workers, [&](int worker) {
      for (auto& [tensor, parameter] : team_.parameters) {
        parameter.update(tensor->dims().size() > 1 ? decaying : exempt, worker, team_.workers);
      }
    });
    repack();
  }

  void set_masks(const Masks& masks) override {
    const auto size_of_weights = [](const Node& node) {
      return node.weights() != nullptr ? node.weights()->values().size() : 0;
    };
    if (!std::ranges::equal(masks, team_.graph.nodes, {}, std::ranges::size, size_of_weights)) {
      throw Error(
          "the masks are not this network's: they need one entry for each weight of each node");
    }
    for_each_layer([&](NodeId id, Parameter& weights) { weights.set_mask(masks[id]); });
    repack();
  }

  [[nodiscard]] Saliency saliency() const override { return per_weight(&Parameter::saliency); }
  [[nodiscard]] Saliency demand() const override { return per_weight(&Parameter::demand); }

  [[nodiscard]] TrainerState state() const override { return {updates_, save_tensors(team_)}; }
  void restore(const TrainerState& state) override {
    restore_tensors(team_, state.tensors);
    team_.batches = updates_ = state.steps;
    repack();
  }

  [[nodiscard]] Graph graph() const override { return graph_with(&Parameter::read_values); }
  [[nodiscard]] Graph gradients() const override { return graph_with(&Parameter::read_gradient); }
  [[nodiscard]] std::vector<std::string> kernels() const override { return team_.kernels; }
  [[nodiscard]] std::string platform() const override {
    return fmt::format("{}, {}", describe_cpu(), team_.element == Element::f32 ? "f32" : "bf16");
  }

 private:
  // Largest first, each to the worker that has least so far.
  void share_out_layers() {
    std::vector<NodeId> layers(weights_.size());
    std::iota(layers.begin(), layers.end(), 0);
    std::erase_if(layers, [&](NodeId id) { return weights_[id] == nullptr; });
    std::ranges::sort(layers, std::greater{},
                      [&](NodeId id) { return std::pair(weights_[id]->size(), id); });
    std::vector<std::int64_t> loads(team_.workers);
    for (const NodeId id : layers) {
      const auto worker = std::ranges::min_element(loads) - loads.begin();
      loads[worker] += weights_[id]->size();
      duties_[worker].push_back(id);
    }
  }

  void for_each_layer(const auto& visit) const {
    for_each_worker(team_.workers, [&](int worker) {
      for (const NodeId id : duties_[worker]) visit(id, *weights_[id]);
    });
  }

  [[nodiscard]] Saliency per_weight(std::vector<float> (Parameter::*score)() const) const {
    Saliency scores(weights_.size());
    for_each_layer([&](NodeId id, const Parameter& weights) { scores[id] = (weights.*score)(); });
    return scores;
  }

  void repack() {
    for_each_worker(team_.workers, [&](int worker) {
      for (const NodeId id : duties_[worker]) weights_[id]->repack(programs_[worker].stream);
    });
  }

  [[nodiscard]] Graph graph_with(void (Parameter::*read)(std::span<float>) const) const {
    const ThreadLimit alone(1);
    Graph result = team_.graph;
    const auto fill = [&](const Tensor& original, Tensor& copy) {
      if (!original.empty()) (team_.parameters.at(&original).*read)(copy.values());
    };
    for (NodeId id = 0; id < result.size(); ++id) {
      const Node& node = team_.graph[id];
      if (const auto* norm = node.as<BatchNorm>()) {
        fill(norm->scale, result[id].as<BatchNorm>()->scale);
        fill(norm->shift, result[id].as<BatchNorm>()->shift);
      } else if (node.weights() != nullptr) {
        fill(*node.weights(), *result[id].weights());
        fill(*node.bias(), *result[id].bias());
      }
    }
    return result;
  }

  Team team_;
  std::vector<Program> programs_;
  /// For each node its weights, or null.
  std::vector<Parameter*> weights_;
  /// For each worker, the layers whose weights it looks after.
  std::vector<std::vector<NodeId>> duties_;
  std::int64_t updates_ = 0;
};

}  // namespace

std::unique_ptr<Trainer> make_trainer(const Graph& graph, const TrainerOptions& options) {
  return std::make_unique<ShardedTrainer>(graph, options);
}

}  // namespace bnnopt::onednn
