// The reference interpreter's pass, but for convolutions. Those take the emulator's kernel, which
// skips pruned weights.

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "bnnopt/base/error.hpp"
#include "bnnopt/hardware/formats.hpp"
#include "bnnopt/ir/verify.hpp"
#include "bnnopt/learn/evaluator.hpp"
#include "hardware/batch_runner.hpp"

namespace bnnopt {

namespace {

// Its step is far too fine to round a sum.
constexpr batch::Conversion unrounded{0x1p-200, -std::numeric_limits<double>::infinity(),
                                      std::numeric_limits<double>::infinity()};

class Convolution {
 public:
  Convolution(const Conv& conv, const Shape& input, const Shape& output)
      : linear_(conv, input, output) {}

  void forward(const Values& input, Values& output) {
    std::vector<batch::Element> from(input.shape.size());
    std::vector<batch::Element> to(output.shape.size());
    for (std::size_t at = 0; at < from.size(); ++at) {
      for (int image = 0; image < input.images; ++image)
        from[at].of[image] = input.data[image * from.size() + at];
    }
    linear_.run(from, padded_, unrounded, to);
    for (std::size_t at = 0; at < to.size(); ++at) {
      for (int image = 0; image < output.images; ++image)
        output.data[image * to.size() + at] = to[at].of[image];
    }
  }

 private:
  batch::PreparedLinear linear_;
  std::vector<batch::Element> padded_;
};

class BatchPass {
 public:
  explicit BatchPass(const Graph& graph) : graph_(graph), values_(graph.size()) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (const auto* conv = graph[id].as<Conv>())
        convolutions_.try_emplace(id, *conv, graph[graph[id].inputs[0]].shape, graph[id].shape);
    }
  }

  // Each node's value for the batch that starts at image `first`.
  const std::vector<Values>& run(const Images& images, int first) {
    const int count = std::min(batch::images, images.count - first);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      Values& value = values_[id];
      value.shape = graph_[id].shape;
      value.images = count;
      value.data.assign(count * value.shape.size(), 0);
      id == 0 ? read(images, first) : compute(id, first);
    }
    return values_;
  }

 private:
  void read(const Images& images, int first) {
    Values& input = values_.front();
    std::vector<float> pixels(input.shape.size());
    for (int image = 0; image < input.images; ++image) {
      images.read(first + image, pixels);
      std::ranges::copy(pixels, &input.data[input.offset(image, 0, 0)]);
    }
  }

  void compute(NodeId id, std::uint32_t first_image) {
    const Node& node = graph_[id];
    if (const auto found = convolutions_.find(id); found != convolutions_.end()) {
      found->second.forward(values_[node.inputs[0]], values_[id]);
      return;
    }
    std::vector<const Values*> inputs;
    inputs.reserve(node.inputs.size());
    for (const NodeId input : node.inputs) inputs.push_back(&values_[input]);
    const KernelCall call{inputs, values_[id], {.first_image = first_image}};
    std::visit([&](const auto& op) { op.forward(call); }, node.op);
  }

  const Graph& graph_;
  std::map<NodeId, Convolution> convolutions_;
  std::vector<Values> values_;
};

}  // namespace

// Each image draws masks of its own, so one pass per image covers the dropout too.
std::vector<double> measure_ranges(const Graph& graph, const Images& calibration,
                                   const ProgressCallback& progress) {
  verify(graph);
  if (calibration.count < 1) throw Error("there are no images to take ranges from");
  require_shape(graph.input_shape(), calibration.shape);
  BatchPass pass(graph);
  std::vector<double> ranges(graph.size());
  for (int first = 0; first < calibration.count; first += batch::images) {
    const std::vector<Values>& values = pass.run(calibration, first);
    for (NodeId id = 0; id < graph.size(); ++id) {
      double most = ranges[id];
      for (const double value : values[id].data) most = std::max(most, std::abs(value));
      ranges[id] = most;
    }
    const double done = first + values.front().images;
    report(progress, {"measuring ranges", done / calibration.count, {}});
  }
  return ranges;
}

}  // namespace bnnopt
