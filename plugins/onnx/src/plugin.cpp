#include <fmt/format.h>

#include "bnnopt/plugin/model_format.hpp"
#include "bnnopt/plugins/onnx.hpp"
#include "file/document.hpp"
#include "read/classifier.hpp"
#include "write/describe.hpp"

namespace bnnopt {

namespace {

class OnnxFormat final : public ModelFormat {
 public:
  [[nodiscard]] std::string extension() const override { return ".onnx"; }

  [[nodiscard]] ImportedModel read(const std::filesystem::path& path) const override {
    try {
      return onnx_io::classifier_of(onnx_io::read_document(path));
    } catch (const Error& error) {
      throw Error(fmt::format("cannot import '{}': {}", path.string(), error.what()));
    }
  }

  [[nodiscard]] std::string write(const Model& model, const FormatOptions& options) const override {
    return onnx_io::serialize(onnx_io::describe(model, options));
  }
};

}  // namespace

void register_onnx(Registry& registry) {
  registry.formats.add("onnx", std::make_shared<OnnxFormat>());
}

}  // namespace bnnopt
