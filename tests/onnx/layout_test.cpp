#include <algorithm>
#include <functional>
#include <numeric>

#include "bnnopt/flow/design.hpp"
#include "bnnopt/passes/scale.hpp"
#include "fixtures.hpp"
#include "read/translate.hpp"
#include "support/refusal.hpp"

namespace bnnopt::test {

namespace {

const Attributes same{{"pads", Dims{1, 1, 1, 1}}};

// A convolution to [4, 4, 3], flattened by `spelling`, and a dense layer.
ImportedModel flattening(std::int64_t batch, const std::string& spelling) {
  Net net({batch, 2, 6, 5});
  const std::string map = net.add("Relu", {net.conv("x", 2, 4)});
  if (spelling == "flatten") return net.imported(net.head(map, 48));
  std::string dims = net.integers({-1, 48});
  if (spelling == "zero") dims = net.integers({0, -1});
  if (spelling == "fixed") dims = net.integers({std::max<std::int64_t>(batch, 1), -1});
  if (spelling == "size") {
    const std::string size =
        net.add("Gather", {net.add("Shape", {map}), net.constant({{}, {0}, true})});
    dims = net.add("Concat", {net.add("Unsqueeze", {size, net.integers({0})}), net.integers({-1})},
                   {{"axis", 0}});
  }
  if (spelling == "modulo") {
    // The axis -3 of 4, as PyTorch's Unflatten counts it.
    const std::string axis = net.add("Mod", {net.integers({-3}), net.integers({4})});
    const std::string size = net.add("Slice", {net.add("Shape", {map}), net.integers({0}), axis});
    dims = net.add("Concat", {size, net.integers({-1})}, {{"axis", 0}});
  }
  if (spelling == "product") {
    const std::string rest =
        net.add("Slice", {net.add("Shape", {map}), net.integers({1}), net.integers({99})});
    dims = net.add("Concat", {net.integers({-1}), net.add("ReduceProd", {rest})}, {{"axis", 0}});
  }
  return net.imported(net.dense(net.add("Reshape", {map, dims}), 48));
}

// A one-dimensional pool or convolution of ones, straight from ONNX's definition.
Numbers slid(const Numbers& line, const std::string& type, int size, int stride, int before,
             int count) {
  Numbers results;
  for (int start = -before; std::ssize(results) < count; start += stride) {
    const auto first = line.begin() + std::max(start, 0);
    const auto last = line.begin() + std::min<std::int64_t>(start + size, std::ssize(line));
    const double sum = std::accumulate(first, last, 0.0);
    if (type == "MaxPool") results.push_back(*std::max_element(first, last));
    if (type == "AveragePool") results.push_back(sum / static_cast<double>(last - first));
    if (type == "Conv") results.push_back(sum);
  }
  return results;
}

Numbers imported_slide(const Array& line, const std::string& type, int size,
                       Attributes attributes) {
  Net net(line.dims);
  attributes["kernel_shape"] = Dims{size};
  std::vector<std::string> inputs{"x"};
  if (type == "Conv") inputs.push_back(net.constant({{1, 1, size}, Numbers(size, 1)}));
  return logits_of(net.imported(net.add(type, inputs, attributes)), line);
}

}  // namespace

TEST_CASE("every spelling of a flatten gives one network, which can be scaled", "[onnx]") {
  const ImportedModel expected = flattening(1, "flatten");
  CHECK(layers_of(expected.model) == "conv1 relu1 flatten1 dense1");
  CHECK(expected.input == DeclaredInput{{2, 6, 5}, true});
  CHECK((expected.model.trained && expected.model.imported));
  for (const std::int64_t batch : Dims{1, 4, 48, any_batch}) {
    for (const char* spelling : {"flatten", "rest", "zero", "fixed", "size", "modulo", "product"}) {
      CAPTURE(batch, spelling);
      CHECK(flattening(batch, spelling).model == expected.model);
    }
  }
  CHECK(scale(expected.model, {.width = 0.5}).graph.nodes.back().weights()->dims() ==
        std::vector{5, 24});
}

TEST_CASE("dense weights follow the order of the flatten before them", "[onnx]") {
  Net net({any_batch, 2, 1, 2});
  const std::string weights = net.constant({{4, 2}, {1, 0, 10, 0, 100, 0, 1000, 1}});
  const auto logits = [&](const std::string& value) {
    const std::string result = net.add("MatMul", {net.add("Flatten", {value}), weights});
    return logits_of(net.imported(result), {{1, 2, 1, 2}, {1, 2, 3, 4}});
  };
  CHECK(logits("x") == Numbers{4321, 4});
  CHECK(logits(net.add("Transpose", {"x"}, {{"perm", Dims{0, 2, 3, 1}}})) == Numbers{4231, 4});
}

TEST_CASE("a dense layer on the last axis works on each pixel", "[onnx]") {
  Net net({any_batch, 2, 2});
  const std::string pixels = net.add("MatMul", {"x", net.constant({{2, 1}, {1, 10}})});
  CHECK(logits_of(net.imported(pixels), {{1, 2, 2}, {1, 2, 3, 4}}) == Numbers{21, 43});
}

TEST_CASE("the input's layout follows from its first window", "[onnx]") {
  const auto read = [](const Dims& declared, const std::function<std::string(Net&)>& to_map) {
    Net net(declared);
    return net.imported(net.head(net.conv(to_map(net), 6, 4), 4));
  };
  const auto to_nchw = [](Net& net, const std::string& value) {
    return net.add("Transpose", {value}, {{"perm", Dims{0, 3, 1, 2}}});
  };
  const ImportedModel first = read({any_batch, 6, 3, 3}, [](Net&) { return "x"; });
  const ImportedModel last =
      read({any_batch, 3, 3, 6}, [&](Net& net) { return to_nchw(net, "x"); });
  const ImportedModel flat = read({any_batch, 54}, [&](Net& net) {
    return to_nchw(net, net.add("Reshape", {"x", net.integers({-1, 3, 3, 6})}));
  });
  CHECK(first.model.graph.input_shape() == Shape{3, 3, 6});
  CHECK(first.input.channels_first);
  CHECK((last.model == first.model && flat.model == first.model));
  CHECK(last.input == DeclaredInput{{3, 3, 6}, false});
  CHECK(flat.input == DeclaredInput{{54}, false});
}

TEST_CASE("a window over swapped rows and columns is swapped too", "[onnx]") {
  const Array images = random_array({2, 2, 4, 7});
  const Attributes uneven{{"pads", Dims{1, 0, 0, 2}}, {"strides", Dims{2, 1}}};
  Net swapping({any_batch, 2, 4, 7});
  const std::string swapped = swapping.add("Transpose", {"x"}, {{"perm", Dims{0, 1, 3, 2}}});
  Net plain({any_batch, 2, 7, 4});
  const Numbers expected = logits_of(plain.imported(plain.head(plain.conv("x", 2, 3, uneven), 36)),
                                     transposed(images, {0, 1, 3, 2}));
  CHECK(relative_error(
            logits_of(swapping.imported(swapping.head(swapping.conv(swapped, 2, 3, uneven), 36)),
                      images),
            expected) < 1e-9);
}

TEST_CASE("auto_pad and ceil_mode follow the specification at odd and even sizes", "[onnx]") {
  const std::string type = GENERATE("Conv", "MaxPool", "AveragePool");
  for (const int length : {9, 10}) {
    const Array line = random_array({1, 1, length});
    for (const int size : {1, 2, 3, 4}) {
      for (const int stride : {1, 2, 3}) {
        CAPTURE(type, length, size, stride);
        const auto check = [&](const char* name, const onnx_io::Attribute& mode, int before,
                               int count) {
          CHECK(relative_error(
                    imported_slide(line, type, size, {{name, mode}, {"strides", Dims{stride}}}),
                    slid(line.values, type, size, stride, before, count)) < 1e-9);
        };
        const int count = (length + stride - 1) / stride;
        const int total = std::max(0, (count - 1) * stride + size - length);
        check("auto_pad", "SAME_UPPER", total / 2, count);
        check("auto_pad", "SAME_LOWER", (total + 1) / 2, count);
        check("auto_pad", "VALID", 0, (length - size) / stride + 1);
        if (type != "Conv")
          check("ceil_mode", 1, 0, std::min(count, (length - size + stride - 1) / stride + 1));
      }
    }
  }
}

TEST_CASE("an average counts its pads, and not what ceil_mode adds", "[onnx]") {
  const Array line{{1, 1, 4}, {3, 6, 9, 12}};
  Attributes attributes{
      {"strides", Dims{2}}, {"pads", Dims{1, 1}}, {"ceil_mode", 1}, {"count_include_pad", 1}};
  CHECK(imported_slide(line, "AveragePool", 3, attributes) == Numbers{3, 9, 6});
  attributes.erase("pads");
  attributes["auto_pad"] = "VALID";
  CHECK_REFUSED(imported_slide(line, "AveragePool", 3, attributes), "runtimes disagree");
}

TEST_CASE("every spelling of a global average is one pool", "[onnx]") {
  Net net({any_batch, 2, 6, 5});
  const std::string map = net.add("Relu", {net.conv("x", 2, 4)});
  const auto mean = [&](const std::string& value, const Dims& axes) {
    return net.add("ReduceMean", {value}, {{"axes", axes}, {"keepdims", 0}});
  };
  const ImportedModel expected = net.imported(net.head(net.add("GlobalAveragePool", {map}), 4));
  CHECK(layers_of(expected.model) == "conv1 relu1 pool1 dense1");
  const auto first = [&](const std::string& value) {
    return net.add("Gather", {value, net.constant({{}, {0}, true})}, {{"axis", 2}});
  };
  for (const std::string& pooled :
       {mean(map, {-1, -2}), first(first(net.add("GlobalAveragePool", {map}))),
        mean(net.add("Transpose", {map}, {{"perm", Dims{0, 2, 3, 1}}}), {1, 2}),
        mean(net.add("Reshape", {map, net.integers({0, 4, -1})}), {2}),
        net.with("Div", net.add("ReduceSum", {map, net.integers({2, 3})}), 12)})
    CHECK(net.imported(net.head(pooled, 4)).model == expected.model);
  CHECK(relative_error(logits_of(net.imported(net.head(mean(mean(map, {3}), {2}), 4))),
                       logits_of(expected)) < 1e-9);
  CHECK_REFUSED(net.imported(net.head(mean(map, {1}), 12)), "ReduceMean node");
}

TEST_CASE("channels can be picked, reversed and repeated", "[onnx]") {
  Net net({any_batch, 3, 1, 2});
  const auto values = [&](const std::string& map) {
    const std::string flat = net.add("Flatten", {map});
    const auto size = translate(net.document, {flat}).outputs[0].array->size();
    Array identity{{size, size}, Numbers(size * size)};
    for (std::int64_t at = 0; at < size; ++at) identity.values[at * (size + 1)] = 1;
    return logits_of(net.imported(net.add("MatMul", {flat, net.constant(identity)})),
                     {{1, 3, 1, 2}, {1, 2, 3, 4, 5, 6}});
  };
  const auto gathered = [&](const Array& places) {
    return net.add("Gather", {"x", net.constant(places)}, {{"axis", 1}});
  };
  const auto list = [&](std::int64_t number) { return net.integers({number}); };
  const std::string green = gathered(Array::of_integers({1}));
  CHECK(values(gathered(Array::of_integers({-1, 0}))) == Numbers{5, 6, 1, 2});
  CHECK(values(gathered({{}, {1}, true})) == Numbers{3, 4});
  CHECK(values(net.add("Slice", {"x", list(-1), list(-9), list(1), list(-1)})) ==
        Numbers{5, 6, 3, 4, 1, 2});
  CHECK(values(net.add("Expand", {green, net.integers({2, 1, 1})})) == Numbers{3, 4, 3, 4});
  CHECK(values(net.add("Tile", {"x", net.integers({1, 2, 1, 1})})) ==
        Numbers{1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6});
}

TEST_CASE("a narrower model keeps all colours of an image that it turns to BGR", "[onnx]") {
  Net net({any_batch, 3, 4, 4});
  const std::string bgr = net.add("Gather", {"x", net.integers({2, 1, 0})}, {{"axis", 1}});
  const std::string map = net.add("Relu", {net.conv(net.with("Sub", bgr, 0.5), 3, 8)});
  const Model model = net.checked(net.head(map, 8 * 2 * 2));
  REQUIRE(layers_of(model) == "conv1 conv2 relu1 flatten1 dense1");

  const Graph half = scale(model, {.width = 0.5}).graph;
  CHECK(half[1] == model.graph[1]);
  CHECK(half[2].weights()->dims() == std::vector{4, 3, 3, 3});
  const Graph pruned = prune(model, {0.8, Pruning::channels}).graph;
  CHECK(pruned[1] == model.graph[1]);
  CHECK(pruned[2].shape.channels < 8);
}

TEST_CASE("flattened branches can be joined", "[onnx]") {
  Net net({any_batch, 2, 6, 5});
  const std::string left = net.conv("x", 2, 4);
  const std::string right = net.conv("x", 2, 3);
  const std::string maps = net.add("Concat", {left, right}, {{"axis", 1}});
  const std::string vectors =
      net.add("Concat", {net.add("Flatten", {left}), net.add("Flatten", {right})}, {{"axis", -1}});
  CHECK(relative_error(logits_of(net.imported(net.dense(vectors, 84))),
                       logits_of(net.imported(net.head(maps, 84)))) < 1e-9);
}

TEST_CASE("a ResNet with padded shortcuts goes through the passes", "[onnx]") {
  Net net({any_batch, 3, 8, 8});
  const std::string stem = net.add("Relu", {net.conv("x", 3, 4, same)});
  const std::string thinned = net.add("Slice", {stem, net.integers({0, 0}), net.integers({99, 99}),
                                                net.integers({2, 3}), net.integers({2, 2})});
  const std::string shortcut = net.add("Pad", {thinned, net.integers({0, 2, 0, 0, 0, 2, 0, 0})});
  const std::string branch =
      net.conv(stem, 4, 8, {{"pads", Dims{1, 1, 1, 1}}, {"strides", Dims{2, 2}}});
  const std::string sum = net.add("Relu", {net.add("Add", {branch, shortcut})});
  const Model model = net.checked(net.head(net.add("GlobalAveragePool", {sum}), 8));
  CHECK(layers_of(model) == "conv1 relu1 conv2 pool1 conv3 add1 relu2 pool2 dense1");
  CHECK(preview(model, {.scale = 0.5, .prune = 0.5, .dropout = 0.1, .exits = 2}).graph.exits() ==
        2);
}

}  // namespace bnnopt::test
