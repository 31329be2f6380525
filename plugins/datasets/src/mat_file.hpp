#pragma once

#include <matio.h>

#include <filesystem>
#include <memory>
#include <span>

#include "source.hpp"

namespace bnnopt::datasets {

/// A MATLAB file that is known to be whole. Each error names it.
class MatFile {
 public:
  using Variable = std::unique_ptr<matvar_t, void (*)(matvar_t*)>;

  explicit MatFile(const std::filesystem::path& path);

  /// An array's type and size, without its values.
  [[nodiscard]] Variable find(const char* name) const;

  /// `Value` must be the variable's type. The variable owns them.
  template <class Value>
  [[nodiscard]] std::span<const Value> values_of(matvar_t& variable) const {
    read_values(variable);
    return {static_cast<const Value*>(variable.data), variable.nbytes / sizeof(Value)};
  }

  [[nodiscard]] Error damaged(std::string_view cause) const { return source_.damaged(cause); }

 private:
  void read_values(matvar_t& variable) const;

  FileSource source_;
  std::unique_ptr<mat_t, int (*)(mat_t*)> file_{nullptr, Mat_Close};
};

}  // namespace bnnopt::datasets
