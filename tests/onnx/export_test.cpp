#include <algorithm>
#include <set>

#include "bnnopt/passes/bayesianize.hpp"
#include "fixtures.hpp"
#include "support/models.hpp"
#include "support/refusal.hpp"
#include "write/describe.hpp"

// bench/onnx_check.py runs the exports in ONNX Runtime.
namespace bnnopt::test {

namespace {

using onnx_io::Operator;

Model small_bayesian(MaskUnit unit) {
  GraphBuilder net({8, 8, 2});
  const NodeId first = net.relu(net.conv(GraphBuilder::input(), 4, Window::same(3)));
  const Model model = classifier_on(net, net.relu(net.conv(first, 4, Window::same(3))));
  return bayesianize(model, {.dropout_rate = 0.25, .bayes_layers = 2, .mask_unit = unit});
}

}  // namespace

TEST_CASE("an export keeps the names of a table's columns, and which test images it has met") {
  GraphBuilder net({.channels = 3});
  Model model = classifier_on(net, GraphBuilder::input());
  model.feature_names = {"age", "mass, kg", "ü"};
  model.halved_test = "1234abcd";
  const Model again = import_bytes(onnx_format().write(model, {.deterministic = true})).model;
  CHECK(again.feature_names == model.feature_names);
  CHECK(again.halved_test == model.halved_test);
}

TEST_CASE("a deterministic export imports to the same probabilities", "[onnx]") {
  const Seed seed = GENERATE(range(Seed{0}, random_model_seeds));
  CAPTURE(seed);
  Model model = random_model(seed, {.max_exits = 1});
  const Shape shape = model.graph.input_shape();
  for (int channel = 0; channel < shape.channels; ++channel) {
    model.preprocessing.mean.push_back(100 + 20 * static_cast<float>(channel));
    model.preprocessing.deviation.push_back(70 - 10 * static_cast<float>(channel));
  }
  model.temperature = 1.5;
  model.class_names = {"a", "b, \"c\"", "", "ü", "e\n"};
  const ImportedModel again = import_bytes(onnx_format().write(model, {.deterministic = true}));
  CHECK(again.model.class_names == model.class_names);
  CHECK(again.input == DeclaredInput{{shape.channels, shape.height, shape.width}, true});
  CHECK(relative_error(numbers(again.model.preprocessing.mean), numbers(model.preprocessing.mean)) <
        1e-6);

  const Array raw = random_array({3, shape.channels, shape.height, shape.width}, 0, 255);
  Numbers logits = logits_of({bayesianize(model, {.bayes_layers = 0}), again.input}, raw);
  for (double& logit : logits) logit /= model.temperature;
  CHECK(relative_error(softmax_of(logits_of(again, raw), 5), softmax_of(logits, 5)) < 1e-5);
}

TEST_CASE("a network of vectors is exported with a plain vector as its input", "[onnx]") {
  GraphBuilder net({1, 1, 6});
  const Model model = classifier_on(net, net.batch_norm(net.conv(GraphBuilder::input(), 4, {})));
  const ImportedModel again = import_bytes(onnx_format().write(model, {}));
  CHECK(again.input.dims == std::vector{6});
  CHECK(again.model.graph.nodes.back() == model.graph.nodes.back());
  CHECK(layers_of(again.model) == layers_of(model));
}

TEST_CASE("a Bayesian export repeats only what follows dropout, with masks of its own", "[onnx]") {
  const MaskUnit unit = GENERATE(MaskUnit::filter, MaskUnit::element);
  const onnx_io::Document document = onnx_io::describe(small_bayesian(unit), {.samples = 7});
  const auto& operators = document.operators;
  REQUIRE(std::ranges::count(operators, "Tile", &Operator::type) == 1);
  const Operator& tile = *std::ranges::find(operators, "Tile", &Operator::type);
  CHECK(tile.inputs[0].starts_with("relu1/"));
  CHECK(document.constants.at(tile.inputs[1])->integers() == Dims{7, 1, 1, 1});
  std::set<double> seeds;
  for (const Operator& op : operators) {
    if (op.type == "RandomUniformLike") seeds.insert(std::get<double>(op.attributes.at("seed")));
  }
  CHECK(seeds.size() == 2);
  CHECK(std::ranges::count(operators, "Slice", &Operator::type) ==
        (unit == MaskUnit::filter ? 1 : 0));
  CHECK(document.inputs[0].dims == Dims{any_batch, 2, 8, 8});
  CHECK((document.outputs[0].name == "probabilities" && document.outputs[1].name == "entropy"));
  CHECK_REFUSED(import_bytes(serialize(document)), "Bayesian export");
  CHECK_REFUSED(onnx_format().write(small_bayesian(unit), {.samples = 0}), "samples");
}

}  // namespace bnnopt::test
