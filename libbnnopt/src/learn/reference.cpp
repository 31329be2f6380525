#include "bnnopt/learn/reference.hpp"

#include <algorithm>
#include <utility>

#include "bnnopt/ir/verify.hpp"
#include "data/slice.hpp"

namespace bnnopt {

namespace {

// Computes the nodes that `is_wanted` picks, from the values that the others already have.
void run_nodes(const Graph& graph, const PassKey& pass, std::vector<Values>& values,
               auto&& is_wanted) {
  const int images = values.front().images;
  for (NodeId id = 1; id < graph.size(); ++id) {
    if (!is_wanted(id)) continue;
    const Node& node = graph[id];
    std::vector<const Values*> inputs;
    inputs.reserve(node.inputs.size());
    for (const NodeId input : node.inputs) inputs.push_back(&values[input]);
    values[id] = {node.shape, images, std::vector<double>(images * node.shape.size())};
    std::visit([&](const auto& op) { op.forward({inputs, values[id], pass}); }, node.op);
  }
}

class ReferenceEvaluator : public Evaluator {
 public:
  ReferenceEvaluator(const Graph& graph, int samples)
      : graph_(graph), split_(split_at_dropout(graph)), passes_(passes_for(graph, samples)) {}

  void run(const Images& images, const Sampling& sampling, const LogitSink& sink) override {
    require_shape(graph_.input_shape(), images.shape);
    for (int image = 0; image < images.count; ++image) {
      const Images one = slice_of(images, image, 1);
      PassKey pass{.seed = sampling.seed, .first_image = sampling.first_image + image};
      std::vector<Values> values = interpret(graph_, one, pass);
      std::vector<std::vector<float>> logits(graph_.exits());
      for (; std::cmp_less(pass.sample, passes_); ++pass.sample) {
        run_nodes(graph_, pass, values,
                  [&](NodeId id) { return pass.sample > 0 && split_.stochastic[id]; });
        for (int exit = 0; exit < graph_.exits(); ++exit) {
          for (const double logit : values[graph_.outputs[exit]].data)
            logits[exit].push_back(static_cast<float>(logit));
        }
      }
      for (int exit = 0; exit < graph_.exits(); ++exit) {
        if (!sink(image, exit, logits[exit])) break;
      }
    }
  }

  [[nodiscard]] std::vector<std::string> kernels() const override {
    std::vector<std::string> lines;
    for (const Node& node : graph_.nodes) {
      if (node.weights() != nullptr) lines.push_back(node.name + ": reference");
    }
    return lines;
  }

 private:
  Graph graph_;
  Split split_;
  int passes_;
};

}  // namespace

std::vector<Values> interpret(const Graph& graph, const Images& images, const PassKey& pass) {
  require_shape(graph.input_shape(), images.shape);
  std::vector<Values> values(graph.size());
  values.front() = {images.shape, images.count, {}};
  std::vector<float> image(images.shape.size());
  for (int index = 0; index < images.count; ++index) {
    images.read(index, image);
    values.front().data.insert(values.front().data.end(), image.begin(), image.end());
  }
  run_nodes(graph, pass, values, [](NodeId /*id*/) { return true; });
  return values;
}

std::unique_ptr<Evaluator> make_reference_evaluator(const Graph& graph,
                                                    const EvaluatorOptions& options) {
  verify(graph);
  return std::make_unique<ReferenceEvaluator>(graph, options.samples);
}

}  // namespace bnnopt
