#include "metadata.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace bnnopt::onnx_io {

namespace {

using Json = nlohmann::json;

constexpr const char* class_names_key = "class_names";
constexpr const char* feature_names_key = "feature_names";
constexpr const char* halved_test_key = "bnnopt_halved_test";

void store_names(Document& document, const char* key, const std::vector<std::string>& names) {
  if (!names.empty())
    document.metadata[key] = Json(names).dump(-1, ' ', false, Json::error_handler_t::replace);
}

// Other tools may use the key in other ways, which is no fault of the model.
std::vector<std::string> names_in(const Document& document, const char* key, int count) {
  const auto entry = document.metadata.find(key);
  if (entry == document.metadata.end()) return {};
  const Json names = Json::parse(entry->second, nullptr, false);
  const bool fits =
      names.is_array() && std::ssize(names) == count &&
      std::all_of(names.begin(), names.end(), [](const Json& name) { return name.is_string(); });
  return fits ? names.get<std::vector<std::string>>() : std::vector<std::string>{};
}

}  // namespace

void store_facts(const Model& model, Document& document) {
  store_names(document, class_names_key, model.class_names);
  store_names(document, feature_names_key, model.feature_names);
  if (!model.halved_test.empty()) document.metadata[halved_test_key] = model.halved_test;
}

void restore_facts(const Document& document, Model& model) {
  model.class_names = names_in(document, class_names_key, model.graph.classes());
  if (const Shape input = model.graph.input_shape(); input.pixels() == 1)
    model.feature_names = names_in(document, feature_names_key, input.channels);
  if (const auto checksum = document.metadata.find(halved_test_key);
      checksum != document.metadata.end() &&
      checksum->second.find_first_not_of("0123456789abcdef") == std::string::npos)
    model.halved_test = checksum->second;
}

}  // namespace bnnopt::onnx_io
