#include "idle_trainer.hpp"

#include <utility>

#include "bnnopt/base/error.hpp"

namespace bnnopt::fuzz {

namespace {

class IdleTrainer : public Trainer {
 public:
  explicit IdleTrainer(Graph graph) : graph_(std::move(graph)) {}

  double compute_gradients(const Batch& /*batch*/) override { return 1; }
  void update(double /*learning_rate*/) override { ++state_.steps; }
  void set_masks(const Masks& /*masks*/) override {}
  [[nodiscard]] Saliency saliency() const override {
    Saliency ones;
    for (const Node& node : graph_.nodes)
      ones.emplace_back(node.weights() != nullptr ? node.weights()->size() : 0, 1.0F);
    return ones;
  }
  [[nodiscard]] Saliency demand() const override { return saliency(); }

  [[nodiscard]] TrainerState state() const override { return state_; }
  void restore(const TrainerState& state) override {
    if (state.tensors != state_.tensors) throw Error("the state is that of another trainer");
    state_ = state;
  }

  [[nodiscard]] Graph graph() const override { return graph_; }
  [[nodiscard]] Graph gradients() const override { return graph_; }
  [[nodiscard]] std::vector<std::string> kernels() const override { return {}; }
  [[nodiscard]] std::string platform() const override { return "idle"; }

 private:
  Graph graph_;
  TrainerState state_{0, {{"weights", Tensor({2})}}};
};

}  // namespace

std::unique_ptr<Trainer> make_idle_trainer(const Graph& graph, const TrainerOptions& /*options*/) {
  return std::make_unique<IdleTrainer>(graph);
}

}  // namespace bnnopt::fuzz
