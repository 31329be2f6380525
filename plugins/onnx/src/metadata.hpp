#pragma once

#include "bnnopt/ir/model.hpp"
#include "file/document.hpp"

// What export tells import and other readers beside the graph.
namespace bnnopt::onnx_io {

inline constexpr const char* probabilities_output = "probabilities";
inline constexpr const char* entropy_output = "entropy";
/// Only a file with live dropout has this key.
inline constexpr const char* samples_key = "monte_carlo_samples";

/// The names of the classes and of the features, and the test split that was halved.
void store_facts(const Model& model, Document& document);
/// Names count only if there is one for each class or feature.
void restore_facts(const Document& document, Model& model);

}  // namespace bnnopt::onnx_io
