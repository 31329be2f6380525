#include "write/describe.hpp"

#include <algorithm>

#include "bnnopt/ir/verify.hpp"
#include "metadata.hpp"
#include "write/layers.hpp"

namespace bnnopt::onnx_io {

namespace {

// A stochastic value holds the whole batch once for each pass, one pass after the other.
class Describer {
 public:
  Describer(const Model& model, int samples)
      : model_(model),
        graph_(model.graph),
        split_(split_at_dropout(graph_)),
        passes_(passes_for(graph_, samples)) {}

  Document run() && {
    write_layers();
    out_.scope = "prediction";
    const std::string probabilities = answer();
    out_.output(probabilities, {probabilities_output, {Port::free, graph_.classes()}});
    out_.output(entropy(probabilities), {entropy_output, {Port::free}});
    store_facts(model_, out_.document);
    if (!split_.boundary.empty())
      out_.document.metadata[samples_key] = std::to_string(passes_ * graph_.exits());
    return std::move(out_.document);
  }

 private:
  void write_layers() {
    std::vector<std::string> repeated;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      out_.scope = node.name;
      std::vector<std::string> inputs;
      inputs.reserve(node.inputs.size());
      for (const NodeId input : node.inputs)
        inputs.push_back(split_.stochastic[id] ? repeated[input] : values_[input]);
      values_.push_back(id == 0 ? preprocessed_input() : write_layer(out_, graph_, id, inputs));
      repeated.push_back(values_.back());
      if (std::ranges::binary_search(split_.boundary, id)) {
        Dims repeats(declared_dims(node.shape).size(), 1);
        repeats[0] = passes_;
        repeated.back() = out_.add("Tile", {values_.back(), out_.integers(repeats)});
      }
    }
  }

  std::string preprocessed_input() {
    const Port port{"input", declared_dims(graph_.input_shape())};
    out_.document.inputs.push_back(port);
    const auto per_channel = [&](const std::vector<float>& values) {
      Array array{Dims(port.dims.size(), 1), std::vector<double>(values.begin(), values.end())};
      array.dims[1] = array.size();
      return out_.constant(array);
    };
    const auto& [mean, deviation] = model_.preprocessing;
    if (mean.empty()) return port.name;
    return out_.add("Div",
                    {out_.add("Sub", {port.name, per_channel(mean)}), per_channel(deviation)});
  }

  std::string mean_of_samples(NodeId exit) {
    std::string logits = values_[exit];
    if (model_.temperature != 1)
      logits = out_.add("Div", {logits, out_.scalar(model_.temperature)});
    std::string samples = out_.add("Softmax", {logits});
    if (!split_.stochastic[exit]) return samples;
    samples = out_.add("Reshape", {samples, out_.integers({passes_, -1, graph_.classes()})});
    return out_.add("ReduceMean", {samples}, {{"axes", Dims{0}}, {"keepdims", 0}});
  }

  // All exits run for every image, as in hardware, and the policy picks among them.
  std::string answer() {
    const ExitPolicy& policy = model_.exit_policy;
    std::vector<std::string> predictions;
    std::string sum;
    for (int exit = 0; exit < graph_.exits(); ++exit) {
      const int members = policy.members(exit);
      const std::string own = mean_of_samples(graph_.outputs[exit]);
      sum = members == 1 ? own : out_.add("Add", {sum, own});
      predictions.push_back(members == 1 ? own : out_.add("Div", {sum, out_.scalar(members)}));
    }
    std::string result = predictions.back();
    for (int exit = graph_.exits() - 2; exit >= 0 && policy.leaves_early(); --exit) {
      const std::string confidence =
          out_.add("ReduceMax", {predictions[exit]}, {{"axes", Dims{1}}});
      const std::string leaves = out_.add("Greater", {confidence, out_.scalar(policy.threshold)});
      result = out_.add("Where", {leaves, predictions[exit], result});
    }
    return result;
  }

  std::string entropy(const std::string& probabilities) {
    // 0 * log(0) must be 0.
    const std::string logs =
        out_.add("Log", {out_.add("Max", {probabilities, out_.scalar(1e-30)})});
    const std::string terms = out_.add("Mul", {probabilities, logs});
    return out_.add("Neg", {out_.add("ReduceSum", {terms, out_.integers({1})}, {{"keepdims", 0}})});
  }

  const Model& model_;
  const Graph& graph_;
  Split split_;
  int passes_;
  DocumentBuilder out_;
  std::vector<std::string> values_;
};

Model without_masks(Model model) {
  for (Node& node : model.graph.nodes) {
    if (auto* dropout = node.as<Dropout>()) dropout->rate = 0;
  }
  return model;
}

}  // namespace

Document describe(const Model& model, const FormatOptions& options) {
  verify(model);
  return Describer(options.deterministic ? without_masks(model) : model, options.samples).run();
}

}  // namespace bnnopt::onnx_io
