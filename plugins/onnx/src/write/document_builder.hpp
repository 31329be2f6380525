#pragma once

#include <string>
#include <utility>
#include <vector>

#include "file/document.hpp"

namespace bnnopt::onnx_io {

/// Makes a document node by node. Each call returns the name of its value.
struct DocumentBuilder {
  Document document;
  /// The names of the next values start with this.
  std::string scope;

  std::string add(const std::string& type, std::vector<std::string> inputs,
                  Attributes attributes = {}) {
    std::string name = scope + "/" + type + "_" + std::to_string(document.operators.size());
    document.operators.push_back({type, std::move(inputs), {name}, std::move(attributes), name});
    return name;
  }

  std::string constant(Array array) {
    std::string name = scope + "/constant_" + std::to_string(document.constants.size());
    document.constants[name] = share(std::move(array));
    return name;
  }
  std::string scalar(double value) { return constant({.values = {value}}); }
  std::string integers(const Dims& list) { return constant(Array::of_integers(list)); }

  void output(const std::string& value, const Port& port) {
    document.operators.push_back({"Identity", {value}, {port.name}, {}, port.name});
    document.outputs.push_back(port);
  }
};

}  // namespace bnnopt::onnx_io
