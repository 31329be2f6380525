#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "parts.hpp"

namespace bnnopt::datasets {

enum class ClassOrder {
  /// By code point, so that "10" comes before "2", as in PyTorch's ImageFolder.
  by_name,
  /// By value if all are numbers, and otherwise by name.
  by_value,
};

/// The classes that the labels name. It brings the labels to the form of `class_name`, and throws
/// `Error` where they look like a slip, as "Cat" does beside "cat".
[[nodiscard]] std::vector<std::string> classes_in(Parts& parts, ClassOrder order);

/// `text`, `composed`. Throws an `Error` that starts with `place` unless it is printable UTF-8.
[[nodiscard]] std::string class_name(const std::string& text, const std::string& place);

/// The class that a number stands for, in `part`'s next sample. Throws `Error` unless it is whole.
[[nodiscard]] std::string numbered_class(double label, const Part& part);

}  // namespace bnnopt::datasets
