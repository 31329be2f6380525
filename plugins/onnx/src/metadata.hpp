#pragma once

#include <string>
#include <vector>

#include "file/document.hpp"

// What export tells import and other readers beside the graph.
namespace bnnopt::onnx_io {

inline constexpr const char* probabilities_output = "probabilities";
inline constexpr const char* entropy_output = "entropy";
/// Only a file with live dropout has this key.
inline constexpr const char* samples_key = "monte_carlo_samples";

void store_class_names(Document& document, const std::vector<std::string>& names);
/// Empty unless the document has a name for each class.
[[nodiscard]] std::vector<std::string> class_names_in(const Document& document, int classes);

}  // namespace bnnopt::onnx_io
