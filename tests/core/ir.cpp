#include <cmath>
#include <fstream>
#include <limits>
#include <set>

#include "bnnopt/base/files.hpp"
#include "bnnopt/base/mask.hpp"
#include "bnnopt/base/names.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "bnnopt/ir/topology.hpp"
#include "bnnopt/ir/verify.hpp"
#include "support/compare.hpp"
#include "support/data.hpp"
#include "support/models.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt::test {

namespace {

Numbers output_of(const auto& op, const std::vector<Values>& inputs, const PassKey& pass = {}) {
  std::vector<Shape> shapes;
  std::vector<const Values*> pointers;
  for (const Values& input : inputs) {
    shapes.push_back(input.shape);
    pointers.push_back(&input);
  }
  const Shape shape = op.output_shape(shapes);
  Values output{shape, inputs[0].images, Numbers(inputs[0].images * shape.size())};
  op.forward({pointers, output, pass});
  return output.data;
}

const Values grid{{3, 3, 1}, 1, {1, 2, 3, 4, 5, 6, 7, 8, 9}};
const Values two_pixels{{1, 2, 2}, 1, {1, 2, 3, 4}};

// input, conv1, norm1, dropout1, flatten1, dense1
Model small_model() {
  GraphBuilder net({3, 3, 1});
  const NodeId conv = net.conv(GraphBuilder::input(), 2, Window::valid(2));
  return classifier_on(net, net.dropout(net.batch_norm(conv), 0.1));
}

std::string fault_after(auto&& edit) {
  Model model = small_model();
  edit(model);
  return refusal([&] { verify(model); });
}

}  // namespace

TEST_CASE("convolution gives hand-worked values", "[ir]") {
  const Tensor taps({1, 2, 2, 1}, {1, 10, 100, 1000});
  CHECK(output_of(Conv{Window::valid(2), 1, taps, Tensor({1}, 0.5)}, {grid}) ==
        Numbers{5421.5, 6532.5, 8754.5, 9865.5});
  CHECK(output_of(Conv{Window::same(2, 2), 1, taps}, {grid}) == Numbers{5421, 603, 87, 9});
  const Window dilated{{.size = 2, .dilation = 2}, {.size = 2, .dilation = 2, .pad_before = 1}};
  CHECK(output_of(Conv{dilated, 1, taps}, {grid}) == Numbers{8020, 9731});

  const Window row{{}, {.size = 2}};
  CHECK(output_of(Conv{row, 1, Tensor({1, 1, 2, 2}, {1, 10, 100, 1000})}, {two_pixels}) ==
        Numbers{4321});
  const Tensor per_group({4, 1, 2, 1}, {1, 10, -1, 0, 100, 1000, 0, 1});
  CHECK(output_of(Conv{row, 2, per_group}, {two_pixels}) == Numbers{31, -1, 4200, 4});
}

TEST_CASE("pools give hand-worked values", "[ir]") {
  CHECK(output_of(Pool{Reduction::max, Window::valid(2)}, {grid}) == Numbers{5, 6, 8, 9});
  CHECK(output_of(Pool{Reduction::max, Window::valid(2, 2)}, {grid}) == Numbers{5});
  CHECK(output_of(Pool{Reduction::max, Window::same(3)}, {{{1, 2, 1}, 1, {-3, -2}}}) ==
        Numbers{-2, -2});
  CHECK(output_of(Pool{Reduction::average, Window::same(2, 2)}, {grid}) == Numbers{3, 4.5, 7.5, 9});
  CHECK(output_of(Pool{Reduction::average, Window::same(2, 2), true}, {grid}) ==
        Numbers{3, 2.25, 3.75, 2.25});
}

TEST_CASE("the other ops give hand-worked values", "[ir]") {
  const Values two_vectors{{1, 1, 2}, 2, {1, 2, 3, 4}};
  CHECK(output_of(Dense{Tensor({2, 2}, {1, 10, -1, 0}), Tensor({2}, {100, 200})}, {two_vectors}) ==
        Numbers{121, 199, 143, 197});
  CHECK(output_of(Add{}, {two_pixels, two_pixels}) == Numbers{2, 4, 6, 8});
  CHECK(output_of(Concat{}, {two_pixels, {{1, 2, 1}, 1, {8, 9}}}) == Numbers{1, 2, 8, 3, 4, 9});
  CHECK(output_of(Flatten{}, {two_pixels}) == two_pixels.data);

  const Values line{{1, 1, 3}, 1, {-2, 3, 7}};
  CHECK(output_of(Activation{Function::relu}, {line}) == Numbers{0, 3, 7});
  CHECK(output_of(Activation{Function::relu6}, {line}) == Numbers{0, 3, 6});
  CHECK(output_of(Activation{Function::leaky_relu, 0.25}, {line}) == Numbers{-0.5, 3, 7});
  CHECK(Activation{Function::sigmoid}(std::log(3)) == Approx(0.75));
  CHECK(Activation{Function::tanh}(std::log(2)) == Approx(0.6));
  CHECK(Activation{Function::elu, 2}(-std::log(4)) == Approx(-1.5));
  CHECK(Activation{Function::selu}(2) == Approx(2.101402));
  CHECK(Activation{Function::selu}(-50) == Approx(-1.758099));
  CHECK(output_of(Activation{Function::hard_sigmoid, 0.125}, {line}) == Numbers{0.25, 0.875, 1});
  CHECK(Activation{Function::hard_swish}(-2) == Approx(-1.0 / 3));
  CHECK(Activation{Function::silu}(std::log(3)) == Approx(0.75 * std::log(3)));
  CHECK(Activation{Function::gelu}(-1) == Approx(-0.158655));
  CHECK(Activation{Function::gelu_tanh}(-1) == Approx(-0.158808));

  const BatchNorm norm{Tensor({2}, {2, -4}), Tensor({2}, {10, 20}), Tensor({2}, {1, 0}),
                       Tensor({2}, {1, 13}), 3};
  CHECK(output_of(norm, {two_vectors}) == Numbers{10, 18, 12, 16});
  CHECK(output_of(norm, {two_vectors}, {.training = true}) == Numbers{9, 22, 11, 18});
}

TEST_CASE("dropout divides by the keep rate and masks filters or elements", "[ir]") {
  const Values ones{{2, 3, 50}, 40, Numbers(40 * 300, 1)};
  for (const MaskUnit unit : {MaskUnit::filter, MaskUnit::element}) {
    const Numbers output = output_of(Dropout{0.25, unit, 3}, {ones}, {7, 100, 2});
    Numbers expected;
    double sum = 0;
    for (std::uint32_t at = 0; at < output.size(); ++at) {
      const std::uint32_t index = at % (unit == MaskUnit::filter ? 50 : 300);
      expected.push_back(is_kept({7, 3, 100 + at / 300, 2}, index, 16384) ? 4.0 / 3 : 0);
      sum += output[at];
    }
    CHECK(relative_error(output, expected) < 1e-15);
    CHECK(sum / 12000 == Approx(1).margin(0.05));
    CHECK(output_of(Dropout{0, unit}, {ones}) == ones.data);
  }
}

TEST_CASE("the random networks use every op and attribute", "[ir]") {
  std::set<std::string_view> seen;
  const auto note = [&](std::string_view feature, bool present = true) {
    if (present) seen.insert(feature);
  };
  for (Seed seed = 0; seed < random_model_seeds; ++seed) {
    const Graph graph = random_model(seed).graph;
    note("three exits", graph.exits() == 3);
    for (const Node& node : graph.nodes) {
      note(node.kind());
      note("read twice", node.inputs.size() == 2 && node.inputs[0] == node.inputs[1]);
      if (const auto* op = node.as<Activation>()) note(name_of(op->function));
      if (const auto* op = node.as<Dropout>()) note(name_of(op->unit), node.shape.pixels() > 1);
      if (const auto* op = node.as<Pool>()) {
        note(name_of(op->reduction), op->window.x.pad_before > 0);
        note("counts padding", op->counts_padding);
      }
      if (const auto* op = node.as<Conv>()) {
        note("depthwise", op->channel_rule() == ChannelRule::preserves);
        note("grouped", op->groups > 1 && op->weights.dim(3) > 1);
        note("dilated", op->window.y.extent() > op->window.y.size);
        note("strided", op->window.y.stride != op->window.x.stride);
      }
    }
  }
  CAPTURE(seen);
  CHECK(seen.size() == std::variant_size_v<Op> + names_of(Function{}).size() +
                           names_of(MaskUnit{}).size() + names_of(Reduction{}).size() + 7);
}

TEST_CASE("the builder names the layer that does not fit", "[ir]") {
  GraphBuilder net({4, 4, 3});
  const NodeId image = GraphBuilder::input();
  const NodeId half = net.max_pool(image, 2);
  CHECK_REFUSED(net.conv(image, 4, Window::valid(5)), "'conv1': its window of 5 does not fit");
  CHECK_REFUSED(net.conv(image, 4, Window::valid(1, 0)), "stride");
  CHECK_REFUSED(net.conv(image, 4, Window::valid(1), {.groups = 2}), "3 input channels");
  CHECK_REFUSED(net.conv(image, 4, Window::valid(1), {.groups = 3}), "4 filters");
  CHECK_REFUSED(net.conv(image, 4, Window::valid(1), {.groups = 0}), "0 groups");
  CHECK_REFUSED(net.conv(image, 0, Window::valid(1)), "0 outputs");
  CHECK_REFUSED(net.conv(image, 1 << 30, Window::valid(3)), "weights");
  CHECK_REFUSED(net.dense(image, 4), "flatten it first");
  CHECK_REFUSED(net.add(image, half), "4x4x3 and 2x2x3");
  CHECK_REFUSED(net.concat({image, half}), "differ in height or width");
  CHECK_REFUSED(net.pool(image, {Reduction::max, {{.pad_after = 1}, {}}}), "less padding");
  CHECK_REFUSED(net.dropout(image, 1), "its rate is 1");
  CHECK_REFUSED(net.relu(99), "99 is not a node");
  CHECK_REFUSED(net.finish({half}), "exits must be vectors");
  CHECK_REFUSED(net.finish({}), "an exit");
  CHECK_REFUSED(GraphBuilder({0, 4, 3}), "0x4x3 is empty");
  CHECK_REFUSED(GraphBuilder({1 << 30, 1 << 30, 1 << 30}), "more than");
}

TEST_CASE("the verifier names each fault", "[ir]") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  CHECK(fault_after([](Model&) {}).empty());
  const std::vector<std::pair<std::string, void (*)(Model&)>> faults{
      {"same name", [](Model& m) { m.graph[2].name = "conv1"; }},
      {"before one of its inputs", [](Model& m) { m.graph[2].inputs = {3}; }},
      {"out of date", [](Model& m) { m.graph[1].shape.height = 1; }},
      {"'conv1': 'weights' holds", [](Model& m) { (*m.graph[1].weights())[0] = nan; }},
      {"3 biases", [](Model& m) { *m.graph[1].bias() = Tensor({3}); }},
      {"variance", [](Model& m) { m.graph[2].as<BatchNorm>()->variance[0] = -1; }},
      {"no exit needs it", [](Model& m) { m.graph.add("spare", Activation{}, {1}); }},
      {"same masks", [](Model& m) { m.graph[2].op = Dropout{}; }},
      {"exit twice", [](Model& m) { m.graph.outputs = {5, 5}; }},
      {"no node 9", [](Model& m) { m.graph.outputs = {9}; }},
      {"positive deviation", [](Model& m) { m.preprocessing = {{0}, {0}}; }},
      {"1 class names", [](Model& m) { m.class_names = {"a"}; }},
      {"temperature is 0", [](Model& m) { m.temperature = 0; }},
  };
  for (const auto& [cause, edit] : faults) CHECK_THAT(fault_after(edit), ContainsSubstring(cause));
}

TEST_CASE("tidy sorts by exit, drops what is unused and finds cycles", "[ir]") {
  GraphBuilder net({1, 1, 4});
  const NodeId trunk = net.dense(GraphBuilder::input(), 4);
  const NodeId late = net.dense(net.add(net.relu(trunk), trunk), 3);
  net.relu(late);
  Graph graph = net.finish({net.dense(trunk, 3), late}).graph;
  std::string names;
  for (const Node& node : graph.nodes) names += node.name + " ";
  CHECK(names == "input dense1 dense3 relu1 add1 dense2 ");
  CHECK(cut_points(graph, 5) == std::vector{0, 1, 4, 5});
  CHECK(tidy(graph) == graph);
  graph[3].inputs = {4};
  CHECK_REFUSED(tidy(graph), "depends on itself");
}

TEST_CASE("a model survives its file, with equal bytes", "[ir][file]") {
  const ScratchFolder folder;
  for (Seed seed = 0; seed < random_model_seeds; seed += 2) {
    Model model = random_model(seed);
    const int channels = model.graph.input_shape().channels;
    model.preprocessing = {std::vector(channels, 0.1F), std::vector(channels, 1 / 3.0F)};
    model.class_names = {"T-shirt/top", "\"quoted\"\n", "größer", "", "猫"};
    model.feature_names.assign(channels, "Höhe, m");
    model.halved_test = "0badf00d";
    model.temperature = 1 / 0.7;
    model.graph[1].name = "__metadata__";
    save_model(model, folder / "first.bnn");
    const Model loaded = load_model(folder / "first.bnn");
    CHECK(loaded == model);
    save_model(loaded, folder / "second.bnn");
    CHECK(read_file(folder / "second.bnn") == read_file(folder / "first.bnn"));
  }
  Model unwritable = small_model();
  unwritable.graph[1].name = "gr\xf6\xdf";
  CHECK_REFUSED(save_model(unwritable, folder / "first.bnn"), "not UTF-8");
  CHECK_NOTHROW(load_model(folder / "first.bnn"));
}

// Users keep such files. Never write this one anew: add a sample for each new version.
TEST_CASE("a file of format version 1 opens and predicts as it always did", "[ir][file]") {
  const Model model = load_model(SAMPLE_MODEL);
  CHECK(model.class_names == std::vector<std::string>{"cat", "dog", "émeu"});
  CHECK(model.preprocessing == Preprocessing{{100, 120}, {50, 60}});
  CHECK(model.temperature == 1.25);
  CHECK(model.trained);
  const Images ramp{{5, 4, 2}, 1, [](int, std::span<float> values) {
                      for (int at = 0; at < 40; ++at) values[at] = static_cast<float>(at % 7 - 3);
                    }};
  CHECK(relative_error(interpreted_logits(model.graph, ramp, {1, 2, 3}),
                       {0.1752017, -0.5171594, -0.1143825, 0.4861041, -1.5218470, 0.3988792}) <
        1e-6);
}

TEST_CASE("a damaged model file is refused by name", "[ir][file]") {
  const ScratchFolder folder;
  const std::filesystem::path path = folder / "damaged.bnn";
  save_model(small_model(), path);
  const std::string whole = read_file(path);
  const auto load = [&](const std::string& bytes) {
    std::filesystem::remove(path);
    std::ofstream(path, std::ios::binary) << bytes;
    return load_model(path);
  };
  for (std::size_t at = 0; at < whole.size(); ++at) {
    CAPTURE(at);
    CHECK_REFUSED(load(whole.substr(0, at)), "damaged.bnn");
    for (const char bit : {'\x01', '\x10', '\x80'}) {
      std::string flipped = whole;
      flipped[at] = static_cast<char>(flipped[at] ^ bit);
      CHECK_REFUSED(load(flipped), "damaged.bnn");
    }
  }
  CHECK_REFUSED(load(whole + "more"), "damaged.bnn");
  CHECK_REFUSED(load("<!DOCTYPE html><html></html>"), "not a whole .bnn model");
  CHECK_REFUSED(load_model(folder / "absent.bnn"), "absent.bnn");

  const std::string key = R"("format_version":")";
  std::string newer = whole;
  newer.at(whole.find(key) + key.size()) = '9';
  CHECK_REFUSED(load(newer), "format version 9");
}

}  // namespace bnnopt::test
