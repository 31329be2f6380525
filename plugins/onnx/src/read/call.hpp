#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "file/document.hpp"
#include "read/draft.hpp"

namespace bnnopt::onnx_io {

/// One ONNX node while it is translated. It notes which inputs and attributes were asked for, so
/// that none can be ignored. All members throw `Error` for one that is missing or of another kind.
class Call {
 public:
  /// An input that is left out is null.
  Call(const Operator& node, std::vector<const Value*> inputs, std::int64_t version, Draft& target);

  const Operator& op;
  const std::int64_t opset;
  Draft& draft;

  [[nodiscard]] int input_count() const { return static_cast<int>(inputs_.size()); }
  [[nodiscard]] bool has_input(int index) const;
  [[nodiscard]] const Value& input(int index);
  /// An input that is a plain view of a layer.
  [[nodiscard]] const Value& layer(int index);
  [[nodiscard]] const Array& constant(int index);

  /// The attribute, or null.
  [[nodiscard]] const Attribute* attribute(const std::string& name);
  [[nodiscard]] std::int64_t integer(const std::string& name, std::int64_t fallback);
  [[nodiscard]] bool flag(const std::string& name, bool fallback = false);
  [[nodiscard]] std::string text(const std::string& name, const std::string& fallback);
  /// Later opsets moved some attributes to inputs. `index` is that input, if there is one.
  [[nodiscard]] double real(const std::string& name, double fallback, int index = Value::none);
  [[nodiscard]] std::optional<Dims> integers(const std::string& name, int index = Value::none);
  [[nodiscard]] Dims required_integers(const std::string& name, int index = Value::none);
  /// Accepts an attribute that cannot change the result.
  void allow(const std::string& name) { asked_attributes_.insert(name); }

  /// Throws `Error` if an input or an attribute was never asked for.
  void require_all_used() const;

 private:
  template <class T>
  [[nodiscard]] std::optional<T> typed(const std::string& name);

  std::vector<const Value*> inputs_;
  std::set<int> asked_inputs_;
  std::set<std::string> asked_attributes_;
};

}  // namespace bnnopt::onnx_io
