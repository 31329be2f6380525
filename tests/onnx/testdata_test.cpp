#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>

#include "bnnopt/base/files.hpp"
#include "file/tensor_reader.hpp"
#include "fixtures.hpp"
#include "read/fold.hpp"
#include "read/operators.hpp"
#include "read/translate.hpp"
#include "support/refusal.hpp"

// ONNX's own cases. Few of them are classifiers, so they go through all of the import but its last
// step, which looks for class scores.
namespace bnnopt::test {

namespace {

namespace fs = std::filesystem;
using onnx_io::Document;
using onnx_io::Form;
using onnx_io::Value;

Array read_array(const fs::path& folder, const char* kind, std::size_t number) {
  onnx::TensorProto tensor;
  REQUIRE(tensor.ParseFromString(
      read_file(folder / "test_data_set_0" / fmt::format("{}_{}.pb", kind, number))));
  // NumPy has no bfloat16, so these cases store its bits.
  if (tensor.data_type() == onnx::TensorProto::UINT16 &&
      folder.string().find("BFLOAT16") != std::string::npos)
    tensor.set_data_type(onnx::TensorProto::BFLOAT16);
  return onnx_io::TensorReader(folder).read(tensor);
}

// The ONNX tensor that `value` is a view of, for the images `input`.
Array computed(const onnx_io::Translation& translation, const Value& value, const Array& input) {
  if (value.is_constant()) return *value.array;
  if (!value.is_result()) value.require_plain();
  ImportedModel imported{fold(translation.draft, value.node), translation.input};
  // Layers that were folded away have lost their input.
  for (Node& node : imported.model.graph.nodes) {
    if (node.inputs.empty()) node.op = Input{node.shape};
  }
  Numbers layer = value_of(imported, imported.model.graph.outputs[0], input);
  const std::int64_t size = translation.draft.shape(value).size();
  if (value.form != Form::plain) layer = softmax_of(layer, size);
  Dims strides(value.rank(), 0);
  if (value.batch_axis != Value::none) strides[value.batch_axis] = size;
  Array result = onnx_io::positions(translation.draft.full_dims(value), strides);
  const Array places = broadcast(*value.array, result.dims);
  for (std::size_t at = 0; double& number : result.values) {
    const auto image = layer.begin() + static_cast<std::int64_t>(number);
    number = image[static_cast<std::int64_t>(places.values[at++])];
    if (value.form == Form::log_probabilities) number = std::log(number);
    if (value.form == Form::label)
      number = static_cast<double>(std::max_element(image, image + size) - image);
  }
  return result;
}

// ONNX's tolerance, but for an absolute one that suits sums in float.
bool is_close(double actual, double expected) {
  return actual == expected || (std::isnan(actual) && std::isnan(expected)) ||
         std::abs(actual - expected) <= 1e-6 + 1e-3 * std::abs(expected);
}

// Checks the outputs, with the first input as the images or with none, and the others as constants.
void run_case(const fs::path& folder, bool has_images) {
  Document document = onnx_io::read_document(folder / "model.onnx");
  Array images;
  for (std::size_t index = 0; index < document.inputs.size(); ++index) {
    const Array array = read_array(folder, "input", index);
    if (has_images && index == 0) {
      images = array;
    } else {
      document.constants[document.inputs[index].name] = share(array);
    }
  }
  if (!has_images || document.inputs.empty()) document.inputs = {{"unused", {1, 2}}};
  document.inputs.resize(1);
  std::vector<std::string> names;
  names.reserve(document.outputs.size());
  for (const onnx_io::Port& port : document.outputs) names.push_back(port.name);
  const onnx_io::Translation translation = translate(document, names);
  for (std::size_t index = 0; index < names.size(); ++index) {
    const Array actual = computed(translation, translation.outputs[index], images);
    const Array expected = read_array(folder, "output", index);
    CHECK(actual.dims == expected.dims);
    CHECK(std::ranges::equal(actual.values, expected.values, is_close));
  }
}

bool has_only_supported_operators(const fs::path& model) {
  onnx::ModelProto proto;
  if (!fs::exists(model) || !proto.ParseFromString(read_file(model))) return false;
  const onnx_io::Translators translators = onnx_io::all_translators();
  const auto on_tensors = [](const auto& input) { return input.type().has_tensor_type(); };
  return std::ranges::all_of(proto.graph().input(), on_tensors) &&
         std::ranges::all_of(proto.graph().node(), [&](const onnx::NodeProto& node) {
           return node.domain().empty() && translators.contains(std::string(node.op_type()));
         });
}

}  // namespace

TEST_CASE("each of ONNX's cases for a supported operator passes or is refused by name",
          "[.testdata]") {
  const fs::path root = "/usr/share/libonnx-testdata/data";
  if (!fs::exists(root)) {
    std::puts("Skipped: libonnx-testdata is missing. Install that Debian package.");
    return;
  }
  std::map<std::string, int> counts;
  for (const char* group : {"node", "pytorch-converted", "pytorch-operator", "simple"}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(root / group)) {
      const fs::path& folder = entry.path();
      if (!has_only_supported_operators(folder / "model.onnx")) continue;
      CAPTURE(folder);
      const std::string as_layers = refusal([&] { run_case(folder, true); });
      const std::string as_constants = refusal([&] { run_case(folder, false); });
      for (const std::string& message : {as_layers, as_constants}) {
        if (message.empty()) continue;
        CHECK_THAT(message, ContainsSubstring(" node ") || ContainsSubstring("input '") ||
                                ContainsSubstring("tensor '"));
      }
      const char* passed = as_layers.empty() ? "pass on images" : "pass on constants only";
      const char* outcome = as_layers.empty() || as_constants.empty() ? passed : "refused by name";
      ++counts[outcome];
      if (std::getenv("BNNOPT_LIST_CASES") != nullptr)
        fmt::print("{}: {}. {}\n", folder.filename().string(), outcome, as_layers);
    }
  }
  for (const auto& [outcome, count] : counts) fmt::print("{}: {}\n", outcome, count);
  // Refusing everything would pass too.
  CHECK(counts["pass on images"] > 100);
}

}  // namespace bnnopt::test
