#include <onnx/onnx_pb.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "bnnopt/base/files.hpp"
#include "fixtures.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace bnnopt::test {

namespace {

namespace fs = std::filesystem;

// One dense layer of 2 x 3 weights, which are its only tensor.
struct OneLayer {
  onnx::ModelProto proto;
  onnx::TensorProto* weights = nullptr;

  OneLayer() {
    Net net({any_batch, 2});
    const std::string result =
        net.add("MatMul", {"x", net.constant({{2, 3}, {1, -2, 0.5, 0, 3, 6}})});
    REQUIRE(proto.ParseFromString(serialize(net.ending_in(result))));
    weights = proto.mutable_graph()->mutable_initializer(0);
  }

  [[nodiscard]] Model read() const { return import_bytes(proto.SerializeAsString()).model; }

  [[nodiscard]] Model read_with(const fs::path& path,
                                const std::map<std::string, std::string>& keys) {
    weights->clear_raw_data();
    weights->clear_external_data();
    weights->set_data_location(onnx::TensorProto::EXTERNAL);
    for (const auto& [key, value] : keys) {
      auto& entry = *weights->add_external_data();
      entry.set_key(key);
      entry.set_value(value);
    }
    write_file(path, proto.SerializeAsString());
    return onnx_format().read(path).model;
  }
};

}  // namespace

TEST_CASE("side files are read from the model's folder, and only from there", "[onnx]") {
  const ScratchFolder scratch;
  const fs::path path = scratch / "model" / "net.onnx";
  OneLayer layer;
  const Model expected = layer.read();
  const std::string bytes(layer.weights->raw_data());
  write_file(scratch / "model" / "net.onnx.data", "head" + bytes);
  write_file(scratch / "model" / "below" / "weights", bytes);
  write_file(scratch / "model2" / "weights", bytes);
  fs::create_symlink("below/weights", scratch / "model" / "inward");
  fs::create_symlink("../model2/weights", scratch / "model" / "outward");
  fs::create_directory_symlink("../model2", scratch / "model" / "folder");
  const auto read = [&](const std::string& location, const char* offset = "0",
                        const char* length = "24") {
    return layer.read_with(path, {{"location", location}, {"offset", offset}, {"length", length}});
  };

  CHECK(read("net.onnx.data", "4") == expected);
  CHECK(read("inward") == expected);
  CHECK(layer.read_with(path, {{"location", "below/weights"}}) == expected);
  CHECK(onnx_format().read(fs::relative(path)).model == expected);

  CHECK_REFUSED(read("gone.data"), "side file 'gone.data' is missing");
  CHECK_REFUSED(read("below"), "is missing");
  CHECK_REFUSED(read("net.onnx.data", "5"), "side file 'net.onnx.data' is too short");
  CHECK_REFUSED(read("net.onnx.data", "18446744073709551615"), "too short");
  CHECK_REFUSED(read("net.onnx.data", "-1"), "no place");
  CHECK_REFUSED(read("net.onnx.data", "0", "28"), "claims 24 bytes");
  for (const std::string location : {"../model2/weights", "outward", "folder/weights",
                                     "gone/../outward", "gone/../folder/weights"})
    CHECK_REFUSED(read(location), "outside the model's folder");
  CHECK_REFUSED(read((scratch / "model2" / "weights").string()), "outside the model's folder");
}

TEST_CASE("a file that is cut anywhere is refused", "[onnx]") {
  const std::string bytes = OneLayer().proto.SerializeAsString();
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CAPTURE(size);
    CHECK_REFUSED(import_bytes(bytes.substr(0, size)), "truncated");
  }
  CHECK_REFUSED(import_bytes("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull");
  CHECK_REFUSED(onnx_format().read("no/such.onnx"), "check the path");
  CHECK_REFUSED(onnx_format().read("."), "check the path");
}

TEST_CASE("a tensor that claims more than it holds is refused", "[onnx]") {
  OneLayer layer;
  layer.weights->set_name("big");
  layer.weights->set_dims(0, 1 << 26);
  CHECK_REFUSED(layer.read(), "tensor 'big': its shape claims 805306368 bytes, but it has 24");
  layer.weights->clear_raw_data();
  CHECK_REFUSED(layer.read(), "claims 201326592 numbers, but it has 0");
  for (const std::int64_t dim : Dims{-1, 1 << 27, std::int64_t{1} << 62}) {
    layer.weights->set_dims(0, dim);
    CHECK_REFUSED(layer.read(), "the limit is 268435456");
  }
}

TEST_CASE("tensors that are too many together are refused before any is read", "[onnx]") {
  OneLayer layer;
  layer.weights->set_dims(0, 1 << 26);
  onnx::TensorProto& second = *layer.proto.mutable_graph()->add_initializer();
  second = *layer.weights;
  second.set_name("second");
  CHECK_REFUSED(layer.read(), "tensor 'second': with it the model has more than 268435456");
}

TEST_CASE("a small file cannot ask for unlimited work", "[onnx]") {
  Net chain({1, 2});
  std::string last = "x";
  for (int node = 0; node <= 1 << 14; ++node) last = chain.add("Identity", {last});
  CHECK_REFUSED(chain.imported(last), "more than 16384 nodes");

  Net net({1, 2});
  std::vector terms(5, net.add("ConstantOfShape", {net.integers({1 << 24})}));
  for (std::string& term : terms) term = net.add("Identity", {term});
  CHECK_REFUSED(net.imported(net.add("Sum", terms)), "computed tensors outgrow");
}

TEST_CASE("nodes can come in any order, but not in a cycle", "[onnx]") {
  Net net({any_batch, 6});
  const std::string hidden = net.dense("x", 6, 6);
  const std::string logits = net.dense(net.add("Add", {net.add("Relu", {hidden}), "x"}), 6);
  const Model expected = net.imported(logits).model;
  std::ranges::reverse(net.document.operators);
  CHECK(net.imported(logits).model == expected);
  net.document.operators.back().inputs[0] = logits;
  CHECK_REFUSED(net.imported(logits), "no earlier node makes");
}

TEST_CASE("an If on a shape takes the branch that the shape decides", "[onnx]") {
  const std::int64_t wanted = GENERATE(1, 2);
  Net net({any_batch, 2, 1});
  const std::string length = net.add("Gather", {net.add("Shape", {"x"}), net.integers({2})});
  const std::string chosen = net.add("If", {net.add("Equal", {length, net.integers({wanted})})});
  onnx::ModelProto proto;
  REQUIRE(proto.ParseFromString(serialize(net.ending_in(chosen))));
  onnx::NodeProto& node = *proto.mutable_graph()->mutable_node()->rbegin();
  CHECK_REFUSED(import_bytes(proto.SerializeAsString()), "input 1 is missing");
  // Both use the same names for different tensors.
  for (const auto& [side, factor] : {std::pair("else_branch", 3), std::pair("then_branch", 2)}) {
    Net branch({1, 2});
    const std::string result = branch.with("Mul", branch.add("Flatten", {"x"}), factor);
    onnx::ModelProto inner;
    REQUIRE(inner.ParseFromString(serialize(branch.ending_in(result))));
    inner.mutable_graph()->clear_input();
    onnx::AttributeProto& attribute = *node.add_attribute();
    attribute.set_name(side);
    attribute.set_type(onnx::AttributeProto::GRAPH);
    *attribute.mutable_g() = inner.graph();
  }
  CHECK(relative_error(logits_of(import_bytes(proto.SerializeAsString()), {{1, 2, 1}, {1, 10}}),
                       wanted == 1 ? Numbers{2, 20} : Numbers{3, 30}) < 1e-6);
}

TEST_CASE("weights can be lists and narrow floats", "[onnx]") {
  OneLayer layer;
  const Model expected = layer.read();
  layer.weights->clear_raw_data();
  const auto read_as = [&](int type, const std::vector<int>& codes) {
    layer.weights->set_data_type(type);
    layer.weights->mutable_int32_data()->Assign(codes.begin(), codes.end());
    return layer.read();
  };
  CHECK(read_as(onnx::TensorProto::FLOAT16, {0x3C00, 0xC000, 0x3800, 0, 0x4200, 0x4600}) ==
        expected);
  CHECK(read_as(onnx::TensorProto::BFLOAT16, {0x3F80, 0xC000, 0x3F00, 0, 0x4040, 0x40C0}) ==
        expected);
  CHECK_REFUSED(read_as(onnx::TensorProto::STRING, {}), "element type 8");
}

}  // namespace bnnopt::test
