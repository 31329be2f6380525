#include "metadata.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace bnnopt::onnx_io {

namespace {

using Json = nlohmann::json;

constexpr const char* class_names_key = "class_names";

}  // namespace

void store_class_names(Document& document, const std::vector<std::string>& names) {
  if (names.empty()) return;
  document.metadata[class_names_key] =
      Json(names).dump(-1, ' ', false, Json::error_handler_t::replace);
}

// Other tools may use the key in other ways, which is no fault of the model.
std::vector<std::string> class_names_in(const Document& document, int classes) {
  const auto entry = document.metadata.find(class_names_key);
  if (entry == document.metadata.end()) return {};
  const Json names = Json::parse(entry->second, nullptr, false);
  const bool fits =
      names.is_array() && std::ssize(names) == classes &&
      std::all_of(names.begin(), names.end(), [](const Json& name) { return name.is_string(); });
  return fits ? names.get<std::vector<std::string>>() : std::vector<std::string>{};
}

}  // namespace bnnopt::onnx_io
