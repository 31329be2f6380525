#include "fixtures.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "bnnopt/base/files.hpp"
#include "bnnopt/plugins/onnx.hpp"
#include "read/translate.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt::test {

namespace {

Array random_images_for(const DeclaredInput& input) {
  Dims dims{3};
  dims.insert(dims.end(), input.dims.begin(), input.dims.end());
  return random_array(dims, -2, 2);
}

}  // namespace

const ModelFormat& onnx_format() {
  static const auto format = [] {
    Registry registry;
    register_onnx(registry);
    return registry.formats.get("onnx");
  }();
  return *format;
}

ImportedModel import_bytes(const std::string& bytes) {
  const ScratchFolder folder;
  write_file(folder / "model.onnx", bytes);
  return onnx_format().read(folder / "model.onnx");
}

Array random_array(const Dims& dims, double low, double high) {
  Array array = Array::counting(dims);
  Random random(array.size());
  for (double& value : array.values)
    value = static_cast<float>(low + (high - low) * random.uniform());
  return array;
}

Net::Net(const Dims& input, std::int64_t opset) {
  document.opset = opset;
  document.inputs.push_back({"x", input});
}

std::string Net::random(const Dims& dims, double low, double high) {
  return constant(random_array(dims, low, high));
}

std::string Net::conv(const std::string& value, int channels, int filters, Attributes attributes) {
  return add("Conv", {value, random({filters, channels, 3, 3}), random({filters})},
             std::move(attributes));
}

std::string Net::dense(const std::string& value, int inputs, int outputs) {
  return add("Gemm", {value, random({outputs, inputs}), random({outputs})}, {{"transB", 1}});
}

std::string Net::head(const std::string& value, int inputs) {
  return dense(add("Flatten", {value}), inputs);
}

std::string Net::with(const std::string& type, const std::string& value, double number) {
  return add(type, {value, scalar(number)});
}

onnx_io::Document Net::ending_in(const std::string& result) const {
  onnx_io::Document whole = document;
  whole.outputs.push_back({result});
  return whole;
}

ImportedModel Net::imported(const std::string& result) const {
  return import_bytes(serialize(ending_in(result)));
}

Model Net::checked(const std::string& result) const {
  const ImportedModel folded = imported(result);
  const onnx_io::Translation plain = translate(document, {result});
  const Numbers expected = value_of({{plain.draft.graph}, plain.input}, plain.outputs[0].node,
                                    random_images_for(plain.input));
  CHECK(relative_error(logits_of(folded), expected) < 1e-5);
  return folded.model;
}

std::string layers_of(const Model& model) {
  std::string names;
  for (NodeId id = 1; id < model.graph.size(); ++id)
    names += (id > 1 ? " " : "") + model.graph[id].name;
  return names;
}

// Unlike `interpret`, it takes graphs that end in anything.
Numbers value_of(const ImportedModel& imported, NodeId node, const Array& input) {
  const Graph& graph = imported.model.graph;
  const Shape shape = graph.input_shape();
  const auto images = static_cast<int>(input.size() / shape.size());
  Array pixels = input;
  if (imported.input.channels_first) {
    pixels.dims = {images, shape.channels, shape.pixels()};
    pixels = transposed(pixels, {0, 2, 1});
  }
  const auto& [mean, deviation] = imported.model.preprocessing;
  for (std::size_t at = 0; at < pixels.values.size() && !mean.empty(); ++at)
    pixels.values[at] = (pixels.values[at] - mean[at % mean.size()]) / deviation[at % mean.size()];
  std::vector<Values> values{{shape, images, pixels.values}};
  for (NodeId id = 1; id <= node; ++id) {
    Values output{graph[id].shape, images, Numbers(images * graph[id].shape.size())};
    std::vector<const Values*> inputs;
    inputs.reserve(graph[id].inputs.size());
    for (const NodeId source : graph[id].inputs) inputs.push_back(&values[source]);
    std::visit([&](const auto& op) { op.forward({inputs, output, {}}); }, graph[id].op);
    values.push_back(std::move(output));
  }
  return values[node].data;
}

Numbers logits_of(const ImportedModel& imported, const Array& input) {
  return value_of(imported, imported.model.graph.outputs.back(), input);
}

Numbers logits_of(const ImportedModel& imported) {
  return logits_of(imported, random_images_for(imported.input));
}

Numbers softmax_of(Numbers logits, std::size_t classes) {
  for (std::size_t first = 0; first < logits.size(); first += classes) {
    const std::span<double> row = std::span(logits).subspan(first, classes);
    const double largest = std::ranges::max(row);
    for (double& value : row) value = std::exp(value - largest);
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& value : row) value /= sum;
  }
  return logits;
}

}  // namespace bnnopt::test
